/* hdfs_cluster.c - a location names a NameNode's RPC port or a name service, and Hadoop's
 * properties say where that one's web server is. Nothing is guessed. */
#include "hdfs.h"

#include <pwd.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static const char *default_file_system(TrFileCall *call)
{
    const char *old = tr_file_property(call, "fs.default.name");
    const char *uri =
        old && !tr_file_property(call, "fs.defaultFS") ? old : hadoop_setting(call, "fs.defaultFS");
    return uri ? uri : hadoop_setting(call, "fs.default.name");
}

static int name_length(const char *host)
{
    const char *colon = strrchr(host, ':');
    return (int)(colon && !strchr(colon, ']') ? (size_t)(colon - host) : strlen(host));
}

static bool is_same_name(const char *a, const char *b)
{
    return name_length(a) == name_length(b) && strncasecmp(a, b, (size_t)name_length(a)) == 0;
}

/* The host of fs.defaultFS, or "" if that is no HDFS. */
static void default_host(TrFileCall *call, char host[256])
{
    const char *uri = default_file_system(call);
    host[0] = '\0';
    if (uri)
        sscanf(uri, "hdfs://%255[^/]", host);
}

static void add_namenode(HdfsCluster *cluster, bool secure, const char *address, const char *host)
{
    if (!address || cluster->namenode_count == MOST_NAMENODES)
        return;
    bool on_any = starts_with(address, "0.0.0.0:");
    snprintf(cluster->namenodes[cluster->namenode_count++], sizeof *cluster->namenodes,
             "%s://%.*s%s", secure ? "https" : "http", on_any ? name_length(host) : 0, host,
             address + (on_any ? strlen("0.0.0.0") : 0));
}

/* The property without a suffix is for the default cluster alone, if there is one. */
static bool find_namenodes(TrFileCall *call, HdfsCluster *cluster)
{
    char usual[256];
    default_host(call, usual);
    const char *host = cluster->at.host[0] ? cluster->at.host : usual;
    const char *policy = hadoop_setting(call, "dfs.http.policy");
    bool secure = policy && strcasecmp(policy, "HTTP_ONLY") != 0;
    char key[320];
    int plain = snprintf(key, sizeof key, "dfs.namenode.http%s-address", secure ? "s" : "");
    const char *general = hadoop_setting(call, "%s", key);
    snprintf(key + plain, sizeof key - (size_t)plain, ".%.*s", name_length(host), host);
    const char *ids = hadoop_setting(call, "dfs.ha.namenodes.%.*s", name_length(host), host);
    for (; ids && *(ids += strspn(ids, ", ")); ids += strcspn(ids, ", ")) {
        int id = (int)strcspn(ids, ", ");
        const char *rpc = hadoop_setting(call, "dfs.namenode.rpc-address.%s.%.*s", host, id, ids);
        add_namenode(cluster, secure, hadoop_setting(call, "%s.%.*s", key, id, ids),
                     rpc ? rpc : host);
    }
    if (!cluster->namenode_count)
        add_namenode(cluster, secure, hadoop_setting(call, "%s", key), host);
    bool is_usual = *usual && is_same_name(host, usual);
    if (!general && is_usual) /* Hadoop 3's defaults. */
        general = secure ? "0.0.0.0:9871" : "0.0.0.0:9870";
    if (!cluster->namenode_count && general && (is_usual || !*usual || is_same_name(host, general)))
        add_namenode(cluster, secure, general, host);
    return cluster->namenode_count ||
           remote_fail(
               call, EDESTADDRREQ,
               "Name the NameNode's web server with HADOOP_CONF_DIR or -D%.*s=HOST:PORT. Or "
               "say where its files are, with --map-path hdfs://%s=FOLDER.",
               *host && *usual ? (int)strlen(key) : plain, key, cluster->at.host);
}

/* Spark gives its executors the submitter's name as SPARK_USER. */
static void find_user(char user[256])
{
    const char *name = variable("HADOOP_USER_NAME");
    struct passwd entry;
    struct passwd *found = NULL;
    char room[4096];
    name = name ? name : variable("SPARK_USER");
    if (!name && getpwuid_r(geteuid(), &entry, room, sizeof room, &found) == 0 && found)
        name = found->pw_name;
    copy_text(user, 256, name ? name : variable("USER"));
}

bool hdfs_open(TrFileCall *call, const char *location, HdfsCluster *cluster)
{
    *cluster = (HdfsCluster){ .limits = http_limits(call) };
    if (!location_parse(call, location, &cluster->at) || !find_namenodes(call, cluster))
        return false;
    const char *umask = hadoop_setting(call, "fs.permissions.umask-mode");
    if (umask && umask[strspn(umask, "01234567")])
        return remote_fail(call, EINVAL, "Give fs.permissions.umask-mode in octal.");
    cluster->umask = umask ? (unsigned)strtoul(umask, NULL, 8) : 022;
    char user[256];
    find_user(user);
    const char *token = tr_file_property(call, "trotter.hdfs.delegation.token");
    RemoteText identity = { 0 };
    text_add_query(&identity, token ? "delegation" : "user.name", token ? token : user);
    bool kept = !identity.failed &&
                copy_text(cluster->identity, sizeof cluster->identity, text_of(&identity));
    text_free(&identity);
    return kept || fail_plainly(call, ENOMEM);
}

/* Locations that lead to the same web server are of one cluster. */
bool hdfs_spell_root(TrFileCall *call, const char *path, char *root, size_t size)
{
    HdfsCluster named;
    HdfsCluster usual;
    if (!hdfs_open(call, path, &named))
        return false;
    char host[256];
    default_host(call, host);
    if (!hdfs_open(call, "hdfs://", &usual) || strcasecmp(*named.namenodes, *usual.namenodes) != 0)
        snprintf(host, sizeof host, "%.*s", name_length(named.at.host), named.at.host);
    return (size_t)snprintf(root, size, "hdfs://%s", host) < size;
}

bool hdfs_default_folder(TrFileCall *call, char *folder, size_t size)
{
    const char *uri = default_file_system(call);
    const char *host = uri ? strstr(uri, "://") : NULL;
    char user[256];
    find_user(user);
    *folder = '\0';
    if (!uri || starts_with(uri, "file:") || strcmp(uri, "local") == 0)
        return true;
    if (!host || strstr(uri, "${"))
        return remote_fail(call, EINVAL, "fs.defaultFS must be written as SCHEME://HOST.");
    int root = (int)(host + 3 + strcspn(host + 3, "/") - uri);
    return (size_t)snprintf(folder, size, "%.*s/user/%s", root, uri, user) < size ||
           fail_plainly(call, ENAMETOOLONG);
}
