/* hadoop_site.h - Hadoop's properties: those of the script, and those in $HADOOP_CONF_DIR. */
#pragma once

#include "remote.h"

bool hadoop_read_site(TrFileCall *call, json_t *site); /* Adds the files' properties. */

/* A property of the script, else its spark.hadoop. form, else the one in Hadoop's files; or NULL.
 * ${NAME} in it is expanded as Hadoop does. It lasts until the callback returns. */
__attribute__((format(printf, 2, 3))) const char *hadoop_setting(TrFileCall *call,
                                                                 const char *format, ...);
void login_name(char name[256]);
