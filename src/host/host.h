/* host.h - the languages whose functions run in a child process.
 *
 * A host is a row of host_table. It is asked at REGISTER, and when the registry misses a name. It
 * answers by adding an entry to the registry: descriptors whose callbacks talk to its child (see
 * process.h), and the HostedCode from which a cluster's task makes the same entry again.
 * All of this belongs to the interpreter's thread. */
#pragma once

#include "base/guarded.h"
#include "function/binding.h"
#include "function/catalog.h"
#include "runtime/context.h"

/* What an entry is made from. */
typedef struct HostedCode {
    const char *language;
    const char *name;    /* A file, or a name that the registry has missed. */
    const char *package; /* The name after AS, or NULL. It is not shipped. */
    const char *text;    /* Any bytes that the host wants back on a cluster's node. */
    size_t length;
    const char *const *files; /* To ship: absolute paths, then NULL. May be NULL. */
    bool per_call;            /* See Entry. */
} HostedCode;

typedef struct HostRequest {
    /* From the script, its `text` is NULL and its `name` is as written. */
    HostedCode code;
    const char *script_folder; /* Where else a file is sought; may be NULL. */
    /* A rehearsal asks. The registry will be rewound, and the same request will probably follow. */
    bool tentative;
    Span where;
    const Settings *settings; /* NULL for those given to hosts_attach. */

    /* The rest is filled in for the host. */
    Registry *registry;
    void **state;       /* The host's own for the session; it starts as NULL. */
    GuardedArena arena; /* The registry's. It is rewound if the request fails. */
    Context context;    /* Has the settings, and takes the failure. */
    RowKind kind;       /* Of a name that was missed. */
    Callee callee;      /* For `configure`. */
} HostRequest;

typedef struct Host {
    const char *const *languages; /* Its names after USING, in any case. Ends with NULL. */
    const char *extension;        /* Of the files that it gets with no USING, or NULL. */
    /* REGISTER. Code that has been shipped must come to exactly one entry. */
    bool (*add)(HostRequest *request);
    /* May be NULL. Adds an entry if it has `code.name`; not having it is no failure. */
    bool (*resolve)(HostRequest *request);
    /* Gets the code of a `per_call` entry, and adds the entry for one call of its function. */
    bool (*configure)(HostRequest *request);
    void (*close)(void *state); /* May be NULL. After its entries have gone. */
} Host;

extern const Host *const host_table[]; /* Ends with NULL. */

/* Comes before any REGISTER. Borrows `table` and `settings` for the registry's life. */
bool hosts_attach(Registry *registry, const Host *const *table, const Settings *settings,
                  Error *err);

bool hosts_know(const Registry *registry, const char *language);

/* With no `code.language`, a host that has the file's extension gets it, if there is one. */
bool hosts_register(Registry *registry, HostRequest request, Error *err);

/* On a node: makes an entry again, from its `origin` and `source` and the node's copies of its
 * `files`. */
bool hosts_restore(Registry *registry, const Entry *shipped, const Settings *settings, Error *err);

/* For a host. Its rows hide those of the same names that the package had before. Borrows `tables`,
 * and the name and the files of `code`. */
void host_add_entry(HostRequest *request, const TrPlugin *tables, const HostedCode *code);

/* For a host: the file that a REGISTER names, or that was shipped, in the registry's arena. */
bool host_read_file(HostRequest *request, HostedCode *code);
/* For a host whose child has failed: an exception is a mistake in the script. Returns false. */
bool host_blame_script(HostRequest *request);
/* For a host that runs in another's child. */
void **host_state(const Registry *registry, const Host *host);
