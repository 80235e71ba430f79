/* Prints the index of the plugins that it is given: a line for each row of their tables, as
 * src/function/bundled.c reads it. They were built with the same headers as this program. */
#include <dlfcn.h>
#include <trotter/io.h>

#define PRINT_TABLE(kind, Type, table, flags, extensions)                                          \
    for (const Type *row = plugin->table; row && row->name; row++)                                 \
    print_row(kind, file, plugin->package, row->name, flags, extensions)

static void print_row(const char *kind, const char *file, const char *package, const char *name,
                      unsigned flags, const char *extensions)
{
    printf("%s\t%s\t%s\t%s\t%u\t%s\n", kind, file, package ? package : "", name, flags,
           extensions ? extensions : "");
}

int main(int count, char **paths)
{
    for (int i = 1; i < count; i++) {
        void *library = dlopen(paths[i], RTLD_NOW | RTLD_LOCAL);
        const TrPlugin *(*entry_point)(void) = library ? dlsym(library, "trotter_plugin") : NULL;
        if (!entry_point) {
            fprintf(stderr, "%s\n", dlerror());
            return 1;
        }
        const TrPlugin *plugin = entry_point();
        const char *file = strrchr(paths[i], '/') + 1;
        PRINT_TABLE("function", TrFunction, functions, 0, NULL);
        PRINT_TABLE("loader", TrLoader, loaders, 0, NULL);
        PRINT_TABLE("storer", TrStorer, storers, 0, NULL);
        PRINT_TABLE("source", TrSource, sources, row->flags, row->extensions);
        PRINT_TABLE("sink", TrSink, sinks, row->flags, row->extensions);
        PRINT_TABLE("file system", TrFileSystem, file_systems, 0, NULL);
    }
    return fclose(stdout) != 0;
}
