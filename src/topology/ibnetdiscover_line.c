#include "topology/ibnetdiscover_line.h"

#include "base/scan.h"

#include <ctype.h>
#include <string.h>
#include <strings.h>

static bool scan_port(char **at, IbPort *port, Error *error)
{
    return (scan_number(at, 10, TOPOLOGY_LAST_PORT, &port->port) && port->port) ||
           FAIL(error, "a port number from 1 to %d is missing before '%.30s'", TOPOLOGY_LAST_PORT, *at);
}

static bool scan_lid(char **at, IbPort *port, Error *error)
{
    if (!scan_number(at, 10, UINT16_MAX, &port->lid))
        return FAIL(error, "a LID is missing before '%.30s'", *at);
    if (port->lid > TOPOLOGY_LAST_LID)
        port->lid = 0; /* none was assigned */
    return true;
}

static bool scan_guid(char **at, IbPort *port, Error *error)
{
    return scan_number(at, 16, UINT64_MAX, &port->guid) ||
           FAIL(error, "a GUID is missing before '%.30s'", *at);
}

static bool expect(char **at, const char *text, Error *error)
{
    return scan_text(at, text) || (**at ? FAIL(error, "'%s' is missing before '%.30s'", text, *at)
                                        : FAIL(error, "the line ends where '%s' should follow", text));
}

/* "4xEDR" or "4x EDR". What ibnetdiscover does not know, it prints as "???" or in words. */
static void scan_grade(char **at, IbLink *link)
{
    uint64_t width = 0;
    if (!scan_number(at, 10, 12, &width))
        *at += strspn(*at, BLANKS), *at += strspn(*at, "?");
    link->width = scan_text(at, "x") ? (uint8_t)width : 0;
    *at += strspn(*at, BLANKS);
    size_t length = strcspn(*at, BLANKS);
    for (Speed speed = SPEED_SDR; speed < SPEED_COUNT; speed++)
        if (length == strlen(speed_names[speed]) && strncasecmp(*at, speed_names[speed], length) == 0)
            link->speed = speed;
}

/* A description can hold any character, so it reaches to the last closing mark. */
static bool scan_description(char **at, char mark, IbPort *port, Error *error)
{
    if (!expect(at, (char[]){mark, 0}, error))
        return false;
    char *end = strrchr(*at, mark);
    if (!end)
        return FAIL(error, "a description has no closing %c", mark);
    port->name = *at;
    *end = '\0';
    *at = end + 1;
    return true;
}

/* "S-0002c903007b78b0" */
static bool scan_node_id(char **at, IbPort *port, Error *error)
{
    if (!expect(at, "\"", error))
        return false;
    port->router = scan_text(at, "R-");
    port->kind = !port->router && scan_text(at, "S-") ? NODE_SWITCH : NODE_ADAPTER;
    return (port->router || port->kind == NODE_SWITCH || expect(at, "H-", error)) &&
           scan_guid(at, port, error) && expect(at, "\"", error);
}

/* "[1]", then perhaps a chassis's "[ext 4]", then an adapter port's "(2c903003421b2)". */
static bool scan_bracketed_port(char **at, IbPort *port, Error *error)
{
    uint64_t external;
    if (!expect(at, "[", error) || !scan_port(at, port, error) || !expect(at, "]", error))
        return false;
    if (scan_text(at, "[ext") && scan_number(at, 10, UINT16_MAX, &external))
        scan_text(at, "]");
    return !scan_text(at, "(") || (scan_guid(at, port, error) && expect(at, ")", error));
}

/* Switch 36 "S-e41d2d030003e470" # "leaf01" base port 0 lid 268 lmc 0 */
static bool parse_record_start(char *at, IbPort *node, Error *error)
{
    if (!scan_node_id(&at, node, error) || !expect(&at, "#", error) ||
        !scan_description(&at, '"', node, error))
        return false;
    at = strcasestr(at, "lid");
    return node->kind != NODE_SWITCH || !at || (scan_text(&at, "lid") && scan_lid(&at, node, error));
}

/* [1](2c9030006ba5b) "S-f4521403005764b0"[3] # lid 30 lmc 0 "leaf01" lid 174 4xQDR
 * A switch's own GUID and LID are not repeated on its lines. */
static bool parse_record_port(char *at, IbLink *link, Error *error)
{
    IbPort *near = &link->ends[0], *far = &link->ends[1];
    uint64_t lmc;
    if (!scan_bracketed_port(&at, near, error) || !scan_node_id(&at, far, error) ||
        !scan_bracketed_port(&at, far, error) || !expect(&at, "#", error))
        return false;
    if (scan_text(&at, "lid") && scan_lid(&at, near, error) && scan_text(&at, "lmc"))
        scan_number(&at, 10, UINT8_MAX, &lmc);
    if (!scan_description(&at, '"', far, error) || !expect(&at, "lid", error) || !scan_lid(&at, far, error))
        return false;
    scan_grade(&at, link);
    return true;
}

static bool scan_listed_kind(char **at, IbPort *port)
{
    port->router = scan_text(at, "RT");
    port->kind = !port->router && scan_text(at, "SW") ? NODE_SWITCH : NODE_ADAPTER;
    return (port->router || port->kind == NODE_SWITCH || scan_text(at, "CA")) && isblank((unsigned char)**at);
}

static bool scan_listed_port(char **at, IbPort *port, Error *error)
{
    return scan_lid(at, port, error) && scan_port(at, port, error) && scan_guid(at, port, error);
}

/* CA 134 1 0x7cfe9003003b4bde 4x EDR - SW 1719 10 0x7cfe9003009ce5b0 ( 'o0001 HCA-1' - 'leaf01' ) */
static IbLineKind parse_listed(char *at, IbLink *link, Error *error)
{
    IbPort *near = &link->ends[0], *far = &link->ends[1];
    if (!scan_listed_port(&at, near, error))
        return IB_BROKEN;
    scan_grade(&at, link);
    at += strcspn(at, "-'");
    if (*at == '\'')
        return IB_EMPTY_PORT;
    if (!expect(&at, "-", error) ||
        !(scan_listed_kind(&at, far) || FAIL(error, "SW or CA is missing before '%.30s'", at)) ||
        !scan_listed_port(&at, far, error) || !expect(&at, "(", error) ||
        !scan_description(&at, '\'', near, error) || !expect(&at, ")", error))
        return IB_BROKEN;
    for (char *mark = strchr(near->name, '\''); mark; mark = strchr(mark + 1, '\'')) {
        far->name = mark;
        if (scan_text(&far->name, "' - '")) {
            *mark = '\0';
            return IB_LINK;
        }
    }
    error_set(error, "the second node's description is missing");
    return IB_BROKEN;
}

IbLineKind ibnetdiscover_parse(char *text, const IbPort *node, IbLink *link, Error *error)
{
    *link = (IbLink){0};
    char *at = text;
    uint64_t number;
    if ((scan_text(&at, "Switch") || scan_text(&at, "Ca") || scan_text(&at, "Rt")) &&
        scan_number(&at, 10, UINT8_MAX, &number) && at[strspn(at, BLANKS)] == '"')
        return parse_record_start(at, &link->ends[0], error) ? IB_NODE : IB_BROKEN;
    at = text;
    if (scan_listed_kind(&at, &link->ends[0]) && isdigit((unsigned char)at[strspn(at, BLANKS)]))
        return parse_listed(at, link, error);
    at = text;
    /* A prompt or a time stamp can start with a bracket too. */
    if (!scan_text(&at, "[") || !scan_number(&at, 10, UINT64_MAX, &number) || !scan_text(&at, "]") ||
        (!node && !strchr(at, '"')))
        return IB_OTHER;
    if (!node) {
        error_set(error, "the Switch or Ca line of this port is missing");
        return IB_BROKEN;
    }
    link->ends[0] = *node;
    return parse_record_port(text, link, error) ? IB_LINK : IB_BROKEN;
}
