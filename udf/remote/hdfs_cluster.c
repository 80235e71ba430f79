/* hdfs_cluster.c - an hdfs:// location names a NameNode's RPC port or a name service, and Hadoop's
 * properties say where that one's web server is. A webhdfs:// one may name that server itself.
 * Nothing is guessed. */
#include "hdfs.h"

#include "hadoop_site.h"

#include <stdlib.h>
#include <string.h>

#define LIST_MARKS ", \t\r\n"

static const char *default_file_system(TrFileCall *call)
{
    bool is_old =
        tr_file_property(call, "fs.default.name") && !tr_file_property(call, "fs.defaultFS");
    const char *uri = is_old ? NULL : hadoop_setting(call, "fs.defaultFS");
    return uri ? uri : hadoop_setting(call, "fs.default.name");
}

static bool has_scheme(const char *location, const char *scheme)
{
    return strncasecmp(location, scheme, strlen(scheme)) == 0;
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

static const char *address_key(bool secure)
{
    return secure ? "dfs.namenode.https-address" : "dfs.namenode.http-address";
}

/* Adds those that the properties give for this very name. */
static void add_named(TrFileCall *call, HdfsCluster *cluster, bool secure, const char *host)
{
    char key[320];
    snprintf(key, sizeof key, "%s.%.*s", address_key(secure), name_length(host), host);
    const char *ids = hadoop_setting(call, "dfs.ha.namenodes.%.*s", name_length(host), host);
    for (; ids && *(ids += strspn(ids, LIST_MARKS)); ids += strcspn(ids, LIST_MARKS)) {
        int id = (int)strcspn(ids, LIST_MARKS);
        const char *rpc = hadoop_setting(call, "dfs.namenode.rpc-address.%s.%.*s", host, id, ids);
        add_namenode(cluster, secure, hadoop_setting(call, "%s.%.*s", key, id, ids),
                     rpc ? rpc : host);
    }
    if (!cluster->namenode_count)
        add_namenode(cluster, secure, hadoop_setting(call, "%s", key), host);
}

static const char *usual_address(bool secure)
{
    return secure ? "0.0.0.0:9871" : "0.0.0.0:9870"; /* Hadoop 3's. */
}

/* For webhdfs:// and swebhdfs://, where a host without a port may be a name service. */
static bool find_web_servers(TrFileCall *call, HdfsCluster *cluster, bool secure)
{
    const char *host = cluster->at.host;
    if (!*host)
        return remote_fail(call, EINVAL, "Write it as %swebhdfs://HOST:PORT/PATH.",
                           secure ? "s" : "");
    bool has_port = host[name_length(host)];
    if (!has_port)
        add_named(call, cluster, secure, host);
    if (!cluster->namenode_count)
        add_namenode(cluster, secure, has_port ? host : usual_address(secure), host);
    return true;
}

/* The property without a suffix is for the default cluster alone, if there is one. */
static bool find_namenodes(TrFileCall *call, HdfsCluster *cluster)
{
    char usual[256];
    default_host(call, usual);
    const char *host = cluster->at.host[0] ? cluster->at.host : usual;
    const char *policy = hadoop_setting(call, "dfs.http.policy");
    bool secure = policy && strcasecmp(policy, "HTTP_ONLY") != 0;
    const char *general = hadoop_setting(call, "%s", address_key(secure));
    add_named(call, cluster, secure, host);
    bool is_usual = *usual && is_same_name(host, usual);
    if (!general && is_usual)
        general = usual_address(secure);
    if (!cluster->namenode_count && general && (is_usual || !*usual || is_same_name(host, general)))
        add_namenode(cluster, secure, general, host);
    return cluster->namenode_count ||
           remote_fail(
               call, EDESTADDRREQ,
               "Name the NameNode's web server with HADOOP_CONF_DIR or -D%s%s%.*s=HOST:PORT. Or "
               "say where its files are, with --map-path hdfs://%s=FOLDER.",
               address_key(secure), *host && *usual ? "." : "", *usual ? name_length(host) : 0,
               host, cluster->at.host);
}

/* Spark gives its executors the submitter's name as SPARK_USER. */
static void find_user(char user[256])
{
    const char *name = variable("HADOOP_USER_NAME");
    name = name ? name : variable("SPARK_USER");
    if (name)
        copy_text(user, 256, name);
    else
        login_name(user);
}

bool hdfs_open(TrFileCall *call, const char *location, HdfsCluster *cluster)
{
    *cluster = (HdfsCluster){ .limits = http_limits(call) };
    if (!location_parse(call, location, &cluster->at) ||
        !(has_scheme(location, "hdfs:")
              ? find_namenodes(call, cluster)
              : find_web_servers(call, cluster, has_scheme(location, "swebhdfs:"))))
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

static bool leads_to(TrFileCall *call, const char *root, const HdfsCluster *named)
{
    HdfsCluster cluster;
    bool opened = hdfs_open(call, root, &cluster);
    for (size_t i = 0; opened && i < cluster.namenode_count; i++) {
        if (strcasecmp(*named->namenodes, cluster.namenodes[i]) == 0)
            return true;
    }
    return false;
}

/* Locations that lead to the same web server are of one cluster. */
bool hdfs_spell_root(TrFileCall *call, const char *path, char *root, size_t size)
{
    HdfsCluster named;
    if (!hdfs_open(call, path, &named))
        return false;
    char host[256];
    default_host(call, host);
    if ((size_t)snprintf(root, size, "hdfs://%s", host) < size && leads_to(call, root, &named))
        return true;
    return (size_t)snprintf(root, size, "hdfs://%.*s", name_length(named.at.host), named.at.host) <
               size &&
           leads_to(call, root, &named);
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
