/* Birkhoff-von Neumann, and Solstice (Liu et al., CoNEXT 2015). Both pad the matrix until all lines
 * have one sum, and slice it into perfect matchings. They differ in which they take next. */
#include <sys/param.h>

#include "base/mem.h"
#include "graph/birkhoff.h"
#include "ocs/plan/planners.h"

/* What each line lacks of the largest sum. */
static int64_t *find_gaps(const struct draft *draft)
{
    uint32_t lines = problem_lines(draft->problem);
    int64_t *gaps = mem_array(int64_t, lines), largest = 0;
    for (uint32_t line = 0; line < lines; line++)
        largest = MAX(largest, draft->backlogs[line].time);
    for (uint32_t line = 0; line < lines; line++)
        gaps[line] = largest - draft->backlogs[line].time;
    return gaps;
}

static struct birkhoff_arc pad(int64_t *gaps, uint32_t size, uint32_t row, uint32_t column)
{
    int64_t padding = MIN(gaps[row], gaps[column]);
    gaps[row] -= padding;
    gaps[column] -= padding;
    return (struct birkhoff_arc){padding, (uint16_t)row, (uint16_t)(column - size), NO_ENTRY};
}

/* Solstice's QuickStuff. Entries grow before zeros do, as each new entry may cost a night. */
static struct birkhoff *stuff(const struct draft *draft, enum birkhoff_rule rule)
{
    const struct problem *problem = draft->problem;
    uint32_t size = problem->size, count = 0;
    struct birkhoff_arc *arcs =
        mem_array(struct birkhoff_arc, problem->count + problem_lines(problem));
    int64_t *gaps = find_gaps(draft);
    for (; count < problem->count; count++) {
        const struct entry *entry = &problem->entries[count];
        arcs[count] = pad(gaps, size, entry->line[ROW], entry->line[COLUMN]);
        arcs[count].weight += entry->time;
        arcs[count].name = count;
    }
    for (uint32_t row = 0, column = size; row < size; row++) {
        while (gaps[row]) {
            if (gaps[column])
                arcs[count++] = pad(gaps, size, row, column);
            else
                column++;
        }
    }
    struct birkhoff *birkhoff = birkhoff_create(size, arcs, count, rule);
    free(gaps);
    free(arcs);
    return birkhoff;
}

static void slice(struct draft *draft, enum birkhoff_rule rule)
{
    struct birkhoff *birkhoff = stuff(draft, rule);
    uint32_t size = draft->problem->size;
    struct day day = {0, size, mem_array(uint32_t, size)};
    while (draft->state == DRAFT_OPEN && (day.duration = birkhoff_next(birkhoff, day.entries)))
        draft_add(draft, &day);
    free(day.entries);
    birkhoff_destroy(birkhoff);
}

void plan_bvn(struct draft *draft)
{
    slice(draft, BIRKHOFF_WIDEST);
}

void plan_solstice(struct draft *draft)
{
    slice(draft, BIRKHOFF_HALVING);
}
