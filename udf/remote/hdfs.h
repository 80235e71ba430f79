/* hdfs.h - requests to a NameNode's WebHDFS, which hdfs.c makes a file system of and hdfs_commit.c
 * a committer. Paths here have no slash at their start. Threads may share an HdfsCluster. */
#pragma once

#include "http.h"

enum {
    MOST_NAMENODES = 5,
};

/* A location, with all that the properties say of how to reach it. */
typedef struct HdfsCluster {
    RemoteLocation at;
    char namenodes[MOST_NAMENODES][320]; /* As "http://host:port". One is active. */
    size_t namenode_count;
    char identity[2048]; /* Of the query: a user's name or a delegation token. */
    unsigned umask;
    HttpLimits limits;
} HdfsCluster;

bool hdfs_open(TrFileCall *call, const char *location, HdfsCluster *cluster);

/* The caller fills in the first three members as it needs, and the method. */
typedef struct HdfsRequest {
    const char *operation;
    const char *path;
    RemoteText query;
    HttpRequest http; /* Its body and `into` are for the DataNode. */
    HttpReply reply;
    json_t *answer;
    bool was_retried;    /* So an earlier try may have taken effect. */
    RemoteText excluded; /* The DataNodes that did not answer, between commas. */
    bool ran_out;        /* The NameNode has refused, perhaps as no other is left. */
} HdfsRequest;

bool hdfs_send(TrFileCall *call, const HdfsCluster *cluster, HdfsRequest *request);
void hdfs_request_free(HdfsRequest *request);                                     /* Keeps errno. */
bool hdfs_do(TrFileCall *call, const HdfsCluster *cluster, HdfsRequest *request); /* Both. */

bool hdfs_status(TrFileCall *call, const HdfsCluster *cluster, const char *path, TrFileInfo *info);
bool hdfs_make(TrFileCall *call, const HdfsCluster *cluster, const char *path, unsigned mode);
bool hdfs_make_parent(TrFileCall *call, const HdfsCluster *cluster, const char *path);
bool hdfs_delete(TrFileCall *call, const HdfsCluster *cluster, const char *path, bool recursive);
/* Without `overwrite`, it fails with EEXIST if anything is at `to`. */
bool hdfs_move(TrFileCall *call, const HdfsCluster *cluster, const char *from, const char *to,
               bool overwrite);

bool hdfs_stat(TrFileCall *call, const char *path, bool follow, TrFileInfo *info);
bool hdfs_list(TrFileCall *call, const char *path, TrEntryVisit *visit, void *self);
int64_t hdfs_read(TrFileCall *call, const TrOpenFile *file, void *bytes, size_t length,
                  uint64_t offset);
bool hdfs_remove(TrFileCall *call, const char *path, bool recursive);
bool hdfs_make_folder(TrFileCall *call, const char *path);
bool hdfs_rename(TrFileCall *call, const char *from, const char *to);
bool hdfs_spell_root(TrFileCall *call, const char *path, char *root, size_t size);
bool hdfs_default_folder(TrFileCall *call, char *folder, size_t size);
extern const TrCommitter hdfs_committer;
