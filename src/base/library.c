#include "base/library.h"

#include <dlfcn.h>
#include <pthread.h>
#include <string.h>

static bool find_symbols(const LazyLibrary *library, Error *err)
{
    void *handle = dlopen(library->file, RTLD_NOW | RTLD_LOCAL);
    bool found = handle != NULL;
    for (const Symbol *symbol = library->symbols; found && symbol->name; symbol++) {
        void *address = dlsym(handle, symbol->name);
        memcpy(symbol->pointer, &address, sizeof address);
        found = address != NULL;
    }
    if (found)
        return true;
    error_run(err, "cannot load a library: %s", dlerror());
    return error_hint(err, "On Debian, install the package %s.", library->package);
}

bool library_load(LazyLibrary *library, Error *err)
{
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    pthread_mutex_lock(&lock);
    bool loaded = library->loaded = library->loaded || find_symbols(library, err);
    pthread_mutex_unlock(&lock);
    return loaded;
}
