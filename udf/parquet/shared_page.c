#include "shared_page.h"

/* A reader holds its page from one split to the next, and so past the end of the file's state. The
 * list therefore belongs to no file. It has at most a page for each column of each thread. */
static SharedPage *pages;
static pthread_mutex_t list_lock = PTHREAD_MUTEX_INITIALIZER; /* Also guards `users`. */

SharedPage *shared_page_take(uint64_t group_id, uint64_t offset)
{
    pthread_mutex_lock(&list_lock);
    SharedPage *page = pages;
    while (page && (page->group_id != group_id || page->offset != offset))
        page = page->next;
    if (!page && (page = malloc(sizeof *page))) {
        *page = (SharedPage){ PTHREAD_MUTEX_INITIALIZER, .group_id = group_id, .offset = offset,
                              .next = pages };
        pages = page;
    }
    if (page)
        page->users++;
    pthread_mutex_unlock(&list_lock);
    return page;
}

void shared_page_drop(SharedPage *page)
{
    if (!page)
        return;
    pthread_mutex_lock(&list_lock);
    bool is_last = --page->users == 0;
    if (is_last) {
        SharedPage **link = &pages;
        while (*link != page)
            link = &(*link)->next;
        *link = page->next;
    }
    pthread_mutex_unlock(&list_lock);
    if (!is_last)
        return;
    pthread_mutex_destroy(&page->lock);
    bytes_free(&page->stored);
    bytes_free(&page->plain);
    free(page);
}
