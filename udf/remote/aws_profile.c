/* aws_profile.c - the settings that AWS's tools share. The files are read at each use, as tools
 * renew the keys in them. */
#include "aws.h"

#include <stdlib.h>
#include <string.h>

static char *trim(char *text)
{
    text += strspn(text, " \t");
    for (size_t end = strlen(text); end > 0 && strchr(" \t", text[end - 1]);)
        text[--end] = '\0';
    return text;
}

/* In the config file, sections other than [default] are headed [profile NAME]. */
static bool heads_profile(char *heading, const char *name, bool is_config)
{
    heading[strcspn(heading, "]")] = '\0';
    heading = trim(heading + 1);
    if (is_config && starts_with(heading, "profile") && strspn(heading + 7, " \t") > 0)
        return strcmp(trim(heading + 7), name) == 0;
    return strcmp(heading, name) == 0 && (!is_config || strcmp(name, "default") == 0);
}

static bool add_settings(json_t *profile, char *text, const char *name, bool is_config)
{
    bool inside = false;
    size_t nested_from = SIZE_MAX; /* Lines indented this far belong to a key such as "s3 =". */
    text += starts_with(text, "\xEF\xBB\xBF") ? 3 : 0;
    for (char *line; (line = strsep(&text, "\r\n"));) {
        size_t indent = strspn(line, " \t");
        for (char *at = line += indent; *at; at++) {
            if (strchr("#;", *at) && (at == line || strchr(" \t", at[-1])))
                at[0] = at[at[1] != '\0'] = '\0';
        }
        char *value = strchr(line, '=');
        if (*line == '[') {
            inside = heads_profile(line, name, is_config);
            nested_from = SIZE_MAX;
        } else if (inside && value && indent < nested_from) {
            *value = '\0';
            value = trim(value + 1);
            nested_from = *value ? SIZE_MAX : indent + 1;
            for (char *at = line; *at; at++)
                *at = (char)(*at >= 'A' && *at <= 'Z' ? *at - 'A' + 'a' : *at);
            if (json_object_set_new_nocheck(profile, trim(line), json_string_nocheck(value)) != 0)
                return false;
        }
    }
    return true;
}

static bool read_file(TrFileCall *call, json_t *profile, const char *name, bool is_config)
{
    const char *path = variable(is_config ? "AWS_CONFIG_FILE" : "AWS_SHARED_CREDENTIALS_FILE");
    const char *home = variable("HOME");
    char usual[PATH_MAX];
    snprintf(usual, sizeof usual, "%s/.aws/%s", home ? home : "",
             is_config ? "config" : "credentials");
    if (!path && !home)
        return true;
    RemoteText text = { 0 };
    bool read;
    if (text_load(&text, path ? path : usual))
        read = !text.length || add_settings(profile, text.bytes, name, is_config) ||
               fail_plainly(call, ENOMEM);
    else /* A task may have been left the HOME of another user. */
        read = errno == ENOENT || errno == ENOTDIR || (errno == EACCES && !path) ||
               remote_fail(call, errno, "%s cannot be read.", path ? path : usual);
    text_free(&text);
    return read;
}

json_t *aws_profile(TrFileCall *call, const char *name)
{
    json_t *profile = json_object();
    if ((profile || fail_plainly(call, ENOMEM)) && read_file(call, profile, name, true) &&
        read_file(call, profile, name, false))
        return profile;
    json_decref(profile);
    return NULL;
}

const char *aws_profile_name(void)
{
    const char *name = variable("AWS_PROFILE");
    return name ? name : "default";
}

const char *aws_member(const json_t *object, const char *key)
{
    const char *value = json_string_value(json_object_get(object, key));
    return value && *value ? value : NULL;
}

const char *aws_chosen_endpoint(const json_t *profile, const char *service)
{
    char name[64];
    snprintf(name, sizeof name, "AWS_ENDPOINT_URL_%s", service);
    const char *url = variable(name);
    url = url ? url : variable("AWS_ENDPOINT_URL");
    return url ? url : aws_member(profile, "endpoint_url");
}

const char *aws_domain(const char *region)
{
    static const char *const partitions[][2] = {
        { "cn-", "amazonaws.com.cn" },    { "eusc-", "amazonaws.eu" },
        { "us-iso-", "c2s.ic.gov" },      { "us-isob-", "sc2s.sgov.gov" },
        { "us-isof-", "csp.hci.ic.gov" }, { "eu-isoe-", "cloud.adc-e.uk" },
    };
    for (size_t i = 0; i < sizeof partitions / sizeof *partitions; i++) {
        if (starts_with(region, partitions[i][0]))
            return partitions[i][1];
    }
    return "amazonaws.com";
}

const char *aws_trusted(const json_t *profile)
{
    const char *path = variable("AWS_CA_BUNDLE");
    return path ? path : aws_member(profile, "ca_bundle");
}
