/* uploads.h - cuts an output's parts into pieces, and has them sent in the background.
 * A store takes only large pieces, and an output may have thousands of parts open. So bytes wait in
 * one temporary file and not in memory, and a piece's disk is given back once it has been sent.
 * The pieces of one part may be sent side by side. One thread at a time calls these functions. */
#pragma once

#include "body.h"
#include "errands.h"

typedef struct UploadPiece {
    struct UploadPart *part;
    size_t number; /* From 0. */
    HttpBody body;
    char *receipt; /* The store's, from malloc. */
    struct UploadPiece *next;
} UploadPiece;

typedef struct UploadPart {
    const char *name;
    UploadPiece *first; /* Every part has one, even with no bytes. */
    UploadPiece *last;
    bool filling; /* The last piece has not been started. */
    uint64_t size;
    pthread_mutex_t lock; /* For `send`, over the next two. */
    char *id;             /* The store's, from malloc. */
    bool was_retried;
    bool is_shown;
    unsigned notes; /* The owner's. */
    struct UploadPart *next;
} UploadPart;

/* Its owner zeroes it, and fills in the first three members. */
typedef struct Uploads {
    bool (*send)(TrFileCall *call, void *owner, UploadPiece *piece); /* It is an errand. */
    void *owner;
    uint64_t piece_size; /* It doubles after each thousand pieces, as stores limit their number. */
    UploadPart *parts;
    void *by_name; /* For tsearch. */
    bool has_file;
    int fd;
    uint64_t file_size;
    Errands errands;
} Uploads;

bool uploads_append(Uploads *uploads, TrFileCall *call, const char *name, const char *bytes,
                    size_t length);
bool uploads_end_part(Uploads *uploads, TrFileCall *call, const char *name);
bool uploads_finish(Uploads *uploads, TrFileCall *call); /* Ends all parts, and waits. */
/* Runs an errand for each part, and waits. */
bool uploads_for_each(Uploads *uploads, TrFileCall *call, ErrandWork *work);
void uploads_free(Uploads *uploads);

UploadPart *uploads_find(const Uploads *uploads, const char *name);
/* For parts that another process has sent. Both give NULL when memory runs out. */
UploadPart *uploads_add_part(Uploads *uploads, const char *name);
UploadPiece *uploads_add_piece(UploadPart *part);
/* Adds to `folders`, which is only a set of names, each folder that directly holds a part. */
bool uploads_list_folders(const Uploads *uploads, Uploads *folders);
