/* What a diagnosis says. A finding means that someone should act; what is only worth knowing is a note. */
#pragma once

#include "base/text.h"
#include "run/run.h"

typedef enum { KIND_ENDPOINT, KIND_CABLE, KIND_SWITCH, KIND_RAIL, KIND_PAIR, KIND_HOST } PartKind;
typedef enum {
    PROBLEM_SLOW,
    PROBLEM_DEAD,
    PROBLEM_CORRUPT,
    PROBLEM_FLAPPING,
    PROBLEM_ERRORS,
    PROBLEM_MISCONFIGURED,
} Problem;
/* A set of two bits. */
typedef enum { DIRECTION_SEND = 1, DIRECTION_RECEIVE = 2, DIRECTION_BOTH = 3 } Direction;
typedef enum { CHANGE_NONE, CHANGE_NEW, CHANGE_WORSE, CHANGE_SAME, CHANGE_BETTER, CHANGE_FIXED } Change;
typedef enum { VERDICT_HEALTHY, VERDICT_FAULTS, VERDICT_INCOMPLETE } Verdict;

extern const char *const kind_names[], *const problem_names[], *const direction_names[];
extern const char *const change_names[], *const verdict_names[];

#define ANY_MEMBER UINT32_MAX

/* Cells that a finding explains: one pair, or with ANY_MEMBER a row, a column or the whole map. */
typedef struct {
    size_t map;
    Pair pair;
} Mark;

/* A finding owns its strings. */
typedef struct {
    PartKind kind;
    Strings parts;
    Problem problem;
    Direction direction;
    double ratio;   /* what the part carries over what a healthy one does, or NaN */
    char *summary;  /* one line that names the part and the fault, without a full stop */
    char *evidence; /* whole sentences, as is the action */
    char *action;
    Strings alternatives; /* parts that the data cannot tell from this one */
    bool confirmed;       /* measured again, or seen directly, and not only inferred */
    Change change;
    Mark *marks;
    size_t mark_count;
} Finding;

/* A pair that the diagnosis would like measured again. It must not ask for what the run has observed. */
typedef struct {
    size_t map;
    Pair pair;
    bool with_previous; /* at the same time as the probe before it, rather than alone */
    float share;        /* the part of the usual rate that it is thought to carry, or 0 */
} Probe;

typedef struct {
    Verdict verdict;
    Finding *items;
    Note *notes;
    Probe *probes;
    size_t count, note_count, probe_count;
} Findings;

/* Takes the finding over. One with the same kind, parts and problem as an earlier one is the same fault, seen
 * in another map: it adds only its marks and direction. */
void findings_add(Findings *findings, Finding finding);
void findings_add_note(Findings *findings, const char *kind, const char *format, ...) PRINTF_LIKE(3);
/* Notes "OPENING a, b and 7 more ENDING", unless there are no items. Frees them. */
void findings_note_list(Findings *findings, const char *kind, const char *opening, Strings *items,
                        const char *ending);
void findings_add_probe(Findings *findings, Probe probe);
void findings_remove(Findings *findings, size_t index);
void findings_free(Findings *findings);

void finding_mark(Finding *finding, size_t map, Pair pair);
/* Marks the member's row, column or both, by the finding's direction. */
void finding_mark_member(Finding *finding, size_t map, size_t member);
bool finding_marks_map(const Finding *finding, size_t map);
/* Whether some, or all, of its marks lie in the layer's maps. */
bool seen_in(const Run *run, const Finding *finding, const char *layer);
bool seen_only_in(const Run *run, const Finding *finding, const char *layer);
/* Adds `more`, made printable, to one of a finding's texts, which may be NULL, and frees it. */
void amend_text(char **text, const char *joint, char *more);
bool findings_same_part(const Finding *one, const Finding *other);
void finding_free(Finding *finding);

/* "n03", or "n03/mlx5_1:1" where the port is known: an endpoint's adapter as `parts` names it. */
char *endpoint_part(const Run *run, const Endpoint *endpoint);
/* The reverse, also for an endpoint's name: the host, or NULL, and in `rest` what follows its slash. */
const Host *part_host(const Run *run, const char *part, const char **rest);

static inline bool finding_is_on_hosts(const Finding *finding)
{
    return finding->kind == KIND_HOST || finding->kind == KIND_ENDPOINT;
}
