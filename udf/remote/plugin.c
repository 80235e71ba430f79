/* The file systems that are reached over HTTP. docs/remote.md is their manual. */
#include "hdfs.h"
#include "s3.h"
#include "web.h"

#define FILE_SYSTEM(scheme, about)                                                                 \
    .name = (scheme), .summary = (about), .split_size = WORTH_ONE_READ, .mount = remote_mount

#define S3(scheme, about)                                                                          \
    {                                                                                              \
        FILE_SYSTEM(scheme, about),                                                                \
            .unmount = remote_unmount, .stat = s3_stat, .list = s3_list_folder, .read = s3_read,   \
            .commit = &s3_committer, .remove = s3_remove, .make_folder = s3_make_folder,           \
            .spell_root = s3_spell_root                                                            \
    }

#define HDFS(scheme, about)                                                                        \
    {                                                                                              \
        FILE_SYSTEM(scheme, about),                                                                \
            .unmount = remote_unmount, .stat = hdfs_stat, .list = hdfs_list, .read = hdfs_read,    \
            .commit = &hdfs_committer, .remove = hdfs_remove, .make_folder = hdfs_make_folder,     \
            .rename = hdfs_rename, .spell_root = hdfs_spell_root,                                  \
            .default_folder = hdfs_default_folder                                                  \
    }

#define WEB(scheme, about)                                                                         \
    {                                                                                              \
        FILE_SYSTEM(scheme, about), .unmount = web_unmount, .stat = web_stat, .list = web_list,    \
                                    .read = web_read                                               \
    }

static const TrFileSystem file_systems[] = {
    S3("s3", "Amazon S3, and the stores that speak its protocol."),
    S3("s3a", "Hadoop's name for s3."),
    S3("s3n", "Hadoop's older name for s3."),
    HDFS("hdfs", "Hadoop's file system, through WebHDFS."),
    HDFS("webhdfs", "The same, named by its NameNode's web server."),
    HDFS("swebhdfs", "The same, with TLS."),
    WEB("https", "Files on a web server, for reading."),
    WEB("http", "The same, without TLS."),
    { 0 },
};

TR_PLUGIN(.file_systems = file_systems)
