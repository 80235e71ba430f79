/* What the remote plugin would send, and where. Nothing here makes a request. */
#include "support.h"

#include "base/secrets.h"
#include "remote/hadoop_site.h"
#include "remote/hdfs.h"
#include "remote/s3.h"

#include <stdlib.h>

#define EMPTY_DIGEST "e3b0c44298fc1c149afbf4c8996fb92427ae41e4649b934ca495991b7852b855"

static const char *properties[4];

static const char *give_property(TrFileCall *call, const char *key)
{
    (void)call;
    for (size_t i = 0; i < COUNT_OF(properties) && properties[i]; i += 2) {
        if (strcmp(properties[i], key) == 0)
            return properties[i + 1];
    }
    return NULL;
}

static void ignore_reason(TrFileCall *call, const char *reason)
{
    (void)call;
    (void)reason;
}

static TrFileCall bare_call(const char *const given[4])
{
    static Remote remote;
    clearenv();
    memcpy(properties, given, sizeof properties);
    return (TrFileCall){ .state = &remote, .property = give_property, .explain = ignore_reason };
}

static void check_text(RemoteText *text, const char *expected)
{
    ck_assert_str_eq(text_of(text), expected);
    text_free(text);
}

/* The worked examples of S3's reference on Signature Version 4. */
static const char *const signed_requests[][3] = {
    { "test.txt", "range:bytes=0-9\n",
      "f0e8bdb87c964420e857bd35b5d6ed310bd44f0170aba48dd91039c6036bdb41" },
    { "?lifecycle=", "", "fea454ca298b7da1c68078a5d1bdbfbbe0d65c699e0f91ac7a200a0136783543" },
    { "?max-keys=2&prefix=J", "",
      "34b48302e7b5fa45bde8084f4b7868a86f0a534bc59db6670ed5711ef69dc6f7" },
};

START_TEST(signatures_are_those_of_the_reference)
{
    AwsKeys keys = { "AKIAIOSFODNN7EXAMPLE", "wJalrXUtnFEMI/K7MDENG/bPxRfiCYEXAMPLEKEY", "" };
    HttpRequest request = { .method = "GET" };
    text_printf(&request.url, "https://examplebucket.s3.amazonaws.com/%s", signed_requests[_i][0]);
    text_printf(&request.headers, "%s", signed_requests[_i][1]);
    ck_assert(
        aws_sign(&request, &(AwsSigning){ &keys, "us-east-1", "s3", EMPTY_DIGEST, 1369353600 }));
    ck_assert_ptr_nonnull(strstr(text_of(&request.headers), signed_requests[_i][2]));
    http_request_free(&request);
}
END_TEST

typedef struct Addressed {
    const char *location;
    const char *url;
    const char *properties[4];
} Addressed;

static const Addressed objects[] = {
    { "s3://b/dt=1/a b+c", "https://b.s3.us-east-1.amazonaws.com/dt%3D1/a%20b%2Bc", { 0 } },
    { "s3a://b.c//x/../k", "https://s3.us-east-1.amazonaws.com/b.c/k", { 0 } },
    { "s3://b/k",
      "https://b.s3.cn-north-1.amazonaws.com.cn/k",
      { "fs.s3a.endpoint.region", "cn-north-1" } },
    { "s3://b/k", "https://store:9000/b/k", { "fs.s3a.endpoint", "store:9000" } },
    { "s3://b/k",
      "http://b.store/k",
      { "fs.s3a.bucket.b.endpoint", "http://store/", "fs.s3a.path.style.access", "false" } },
    { "s3://b#.other/k", NULL, { 0 } },
    { "s3://b/k", NULL, { "fs.s3a.endpoint.region", "other/" } },
};

START_TEST(an_object_has_its_url)
{
    TrFileCall call = bare_call(objects[_i].properties);
    S3Bucket bucket;
    RemoteText url = { 0 };
    if (s3_open(&call, objects[_i].location, &bucket))
        s3_url(&bucket, bucket.account.region, bucket.at.path, &url);
    check_text(&url, objects[_i].url ? objects[_i].url : "");
    s3_close(&bucket);
}
END_TEST

static const Addressed namenodes[] = {
    { "hdfs://head:8020/a", NULL, { 0 } },
    { "hdfs:///a", "http://head:9870", { "fs.defaultFS", "hdfs://head:8020" } },
    { "hdfs://other/a",
      NULL,
      { "fs.defaultFS", "hdfs://head", "dfs.namenode.http-address", "web:1" } },
    { "hdfs://head:8020/a", "http://head:50070", { "dfs.namenode.http-address", "0.0.0.0:50070" } },
    { "hdfs:/a",
      "https://head:9871",
      { "fs.defaultFS", "hdfs://head", "dfs.http.policy", "HTTPS_ONLY" } },
    { "webhdfs://head:14000/a", "http://head:14000", { "dfs.namenode.http-address", "web:1" } },
    { "webhdfs://head/a", "http://head:9870", { "dfs.http.policy", "HTTPS_ONLY" } },
    { "swebhdfs://head/a", "https://head:9871", { 0 } },
    { "swebhdfs://farm/a",
      "https://b:1",
      { "dfs.ha.namenodes.farm", "n", "dfs.namenode.https-address.farm.n", "b:1" } },
    { "webhdfs:///a", NULL, { "fs.defaultFS", "hdfs://head" } },
};

START_TEST(a_namenode_has_its_url)
{
    TrFileCall call = bare_call(namenodes[_i].properties);
    HdfsCluster cluster;
    bool opened = hdfs_open(&call, namenodes[_i].location, &cluster);
    ck_assert_pstr_eq(opened ? cluster.namenodes[0] : NULL, namenodes[_i].url);
}
END_TEST

static const char *const expansions[][2] = {
    { "a${b}c${b}", "a1c1" },
    { "${env.SET}${env.EMPTY-x}${env.EMPTY:-y}${env.UNSET-z}", "syz" },
    { "${env.UNSET:-${b}}", "1" },
    { "${b}${unset}${b}", "1${unset}${b}" },
    { "$b ${ b} ${b", "$b ${ b} ${b" },
    { "${a}", "${a}" },
};

START_TEST(properties_are_expanded)
{
    TrFileCall call = bare_call((const char *[4]){ "a", expansions[_i][0], "spark.hadoop.b", "1" });
    Remote remote = { .expansions = json_object() };
    call.state = &remote;
    setenv("SET", "s", 1);
    setenv("EMPTY", "", 1);
    ck_assert_str_eq(hadoop_setting(&call, "a"), expansions[_i][1]);
    json_decref(remote.expansions);
}
END_TEST

START_TEST(roles_have_their_usual_addresses)
{
    TrFileCall call = bare_call((const char *[4]){ 0 });
    RemoteText url = { 0 };
    aws_sts_url(&(AwsAccount){ .region = "eu-west-1" }, &url);
    check_text(&url, "https://sts.eu-west-1.amazonaws.com/");
    ck_assert_str_eq(aws_instance_url(NULL), "http://169.254.169.254");
    setenv("AWS_EC2_METADATA_DISABLED", "TRUE", 1);
    ck_assert_ptr_null(aws_instance_url(NULL));

    setenv("AWS_CONTAINER_CREDENTIALS_FULL_URI", "http://127.0.0.1.invalid/keys", 1);
    ck_assert(!aws_container_url(&call, &url));
    text_free(&url);
    setenv("AWS_CONTAINER_CREDENTIALS_RELATIVE_URI", "/v2/keys", 1);
    ck_assert(aws_container_url(&call, &url));
    check_text(&url, "http://169.254.170.2/v2/keys");
}
END_TEST

static const char *const masked[][2] = {
    { "set fs.s3a.secret.key 'a\\'b'; x", "set fs.s3a.secret.key '****'; x" },
    { "SET 'my.Password' ab/c;", "SET 'my.Password' ****;" },
    { "%declare TOKEN 'ab", "%declare TOKEN '**" },
    { "-Dfs.s3a.access.key=ab c", "-Dfs.s3a.access.key=** c" },
    { "'s3n://id:a/b@bucket/k?'", "'s3n://id:***@bucket/k?'" },
    { "\"https://h:1/a@b?s=1\" x", "\"https://h:1/a@b?***\" x" },
    { "tokens = FILTER a BY a.token=='x'; SET n 1;",
      "tokens = FILTER a BY a.token=='x'; SET n 1;" },
};

START_TEST(secrets_are_masked)
{
    char text[128];
    snprintf(text, sizeof text, "%s", masked[_i][0]);
    ck_assert_str_eq(secrets_mask(text), masked[_i][1]);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, signatures_are_those_of_the_reference, 0, COUNT_OF(signed_requests));
    tcase_add_loop_test(tests, an_object_has_its_url, 0, COUNT_OF(objects));
    tcase_add_loop_test(tests, a_namenode_has_its_url, 0, COUNT_OF(namenodes));
    tcase_add_loop_test(tests, properties_are_expanded, 0, COUNT_OF(expansions));
    tcase_add_test(tests, roles_have_their_usual_addresses);
    tcase_add_loop_test(tests, secrets_are_masked, 0, COUNT_OF(masked));
}
