#include "diagnose/findings.h"

#include "base/alloc.h"
#include "base/each.h"

#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

const char *const kind_names[] = {"endpoint", "cable", "switch", "rail", "pair", "host"};
const char *const problem_names[] = {"slow", "dead", "corrupt", "flapping", "errors", "misconfigured"};
const char *const direction_names[] = {"both", "send", "receive", "both"};
const char *const change_names[] = {"", "new", "worse", "same", "better", "fixed"};
const char *const verdict_names[] = {"healthy", "faults", "incomplete"};

bool findings_same_part(const Finding *one, const Finding *other)
{
    if (one->kind != other->kind || one->parts.count != other->parts.count)
        return false;
    for (size_t i = 0; i < one->parts.count; i++)
        if (strings_find(&other->parts, one->parts.items[i]) < 0 ||
            strings_find(&one->parts, other->parts.items[i]) < 0)
            return false;
    return true;
}

/* A pair's direction is that from its first part. */
static Direction direction_as_in(const Finding *model, const Finding *finding)
{
    bool reversed = finding->kind == KIND_PAIR && strcmp(model->parts.items[0], finding->parts.items[0]) != 0;
    return reversed && finding->direction != DIRECTION_BOTH ? finding->direction ^ DIRECTION_BOTH
                                                            : finding->direction;
}

void findings_add(Findings *findings, Finding finding)
{
    for (size_t i = 0; i < findings->count; i++) {
        Finding *earlier = &findings->items[i];
        if (earlier->problem != finding.problem || !findings_same_part(earlier, &finding))
            continue;
        for (size_t mark = 0; mark < finding.mark_count; mark++)
            finding_mark(earlier, finding.marks[mark].map, finding.marks[mark].pair);
        earlier->direction |= direction_as_in(earlier, &finding);
        earlier->confirmed |= finding.confirmed;
        finding_free(&finding);
        return;
    }
    *APPEND(findings->items, findings->count) = finding;
}

void findings_remove(Findings *findings, size_t index)
{
    finding_free(&findings->items[index]);
    memmove(&findings->items[index], &findings->items[index + 1],
            (--findings->count - index) * sizeof(Finding));
}

void findings_add_note(Findings *findings, const char *kind, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    notes_add(&findings->notes, &findings->note_count, kind, format, arguments);
    va_end(arguments);
}

void findings_note_list(Findings *findings, const char *kind, const char *opening, Strings *items,
                        const char *ending)
{
    enum { MOST_LISTED = 8 };
    char *list = strings_join(items, MOST_LISTED);
    if (items->count)
        findings_add_note(findings, kind, "%s %s%s", opening, list, ending);
    free(list);
    strings_free(items);
}

void findings_add_probe(Findings *findings, Probe probe)
{
    *APPEND(findings->probes, findings->probe_count) = probe;
}

void finding_mark(Finding *finding, size_t map, Pair pair)
{
    *APPEND(finding->marks, finding->mark_count) = (Mark){map, pair};
}

void finding_mark_member(Finding *finding, size_t map, size_t member)
{
    if (finding->direction & DIRECTION_SEND)
        finding_mark(finding, map, (Pair){(uint32_t)member, ANY_MEMBER});
    if (finding->direction & DIRECTION_RECEIVE)
        finding_mark(finding, map, (Pair){ANY_MEMBER, (uint32_t)member});
}

void finding_free(Finding *finding)
{
    strings_free(&finding->parts);
    strings_free(&finding->alternatives);
    free(finding->summary);
    free(finding->evidence);
    free(finding->action);
    free(finding->marks);
}

void findings_free(Findings *findings)
{
    for (size_t i = 0; i < findings->count; i++)
        finding_free(&findings->items[i]);
    notes_free(findings->notes, findings->note_count);
    free(findings->items);
    free(findings->probes);
    *findings = (Findings){0};
}

char *endpoint_part(const Run *run, const Endpoint *endpoint)
{
    return xformat("%s%s%s", run->hosts[endpoint->host].name, *endpoint->port ? "/" : "", endpoint->port);
}

/* A host's name may hold a slash itself, so the longest that fits is taken. */
const Host *part_host(const Run *run, const char *part, const char **rest)
{
    const Host *found = NULL;
    size_t longest = 0;
    FOR_EACH (const Host, host, run->hosts, run->host_count) {
        size_t length = strlen(host->name);
        if (length > longest && strncmp(part, host->name, length) == 0 && strchr("/", part[length])) {
            found = host;
            longest = length;
        }
    }
    *rest = part + longest + (part[longest] == '/');
    return found;
}

bool finding_marks_map(const Finding *finding, size_t map)
{
    for (size_t i = 0; i < finding->mark_count; i++)
        if (finding->marks[i].map == map)
            return true;
    return false;
}

void amend_text(char **text, const char *joint, char *more)
{
    char *plain = text_printable(more),
         *longer = *text ? xformat("%s%s%s", *text, joint, plain) : xstrdup(plain);
    free(*text);
    free(more);
    free(plain);
    *text = longer;
}

static size_t marks_in(const Run *run, const Finding *finding, const char *layer)
{
    size_t count = 0;
    for (size_t i = 0; i < finding->mark_count; i++)
        count += strcmp(run->maps[finding->marks[i].map].layer, layer) == 0;
    return count;
}

bool seen_in(const Run *run, const Finding *finding, const char *layer)
{
    return marks_in(run, finding, layer) > 0;
}

bool seen_only_in(const Run *run, const Finding *finding, const char *layer)
{
    return finding->mark_count && marks_in(run, finding, layer) == finding->mark_count;
}
