// Descends a B-tree for all of a scan's keys together, so that each level costs one wait for the
// disk and not one for each key. A round asks the kernel for its pages, reads each, and notes the
// children that the keys lead to. The table's pages are asked for as soon as their leaf is read.
//
// Why it is safe:
// - Nothing that it finds is used. The scan then runs as it always does, so a page that has split
//   or been deleted meanwhile costs at most a wasted read, and the key is simply dropped.
// - It changes no page, and takes no predicate lock and no lock on a relation. The executor's locks
//   keep the table and the index from being truncated, dropped or swapped, on a standby too.
// - It holds one page at a time, with a share lock, and waits for nothing meanwhile. So it cannot
// be
//   part of a deadlock. Interrupts are served between pages.
// - A page is searched only if it is a live one of the expected level, as _bt_getroot() checks.
// - The executor has worked the keys out itself, and only built-in functions compare them.
#include "shim/catching.h"

#include "access/visibilitymap.h"
#include "executor/instrument.h"
#include "miscadmin.h"
#include "pgstat.h"
#include "storage/bufmgr.h"
#include "utils/rel.h"

#include "shim/prefetch/descent.h"
#include "shim/prefetch/probes.h"

#if PG_VERSION_NUM < 170000
#define shared_blk_read_time blk_read_time
#endif

// A page that one key leads to.
typedef struct Visit {
  Relation relation;
  BlockNumber block;
  uint32 level;
  // These are for a page of an index.
  Probes* probes;
  Datum value;
  bool was_missing;
} Visit;

typedef struct Visits {
  Visit* items;
  int count;
  int capacity;
} Visits;

#define RECENT_PAGES 512

typedef struct Walk {
  Relation table;
  int most_leaves_of_key;
  int pages_left;
  Visits next;
  // The table's pages that the last leaf leads to.
  Visits rows;
  // Those that were asked for, plus one, each at its number modulo RECENT_PAGES.
  BlockNumber recent[RECENT_PAGES];
  Buffer visibility_map;
  int rows_missing;
  Visit last_missing;
} Walk;

static void add_visit(Walk* walk, Visits* visits, Visit visit) {
  if (visits->count >= walk->pages_left) return;
  if (visits->count == visits->capacity) {
    visits->capacity = Max(2 * visits->capacity, 64);
    visits->items = visits->items == NULL
                        ? palloc(visits->capacity * sizeof(Visit))
                        : repalloc(visits->items, visits->capacity * sizeof(Visit));
  }
  visits->items[visits->count++] = visit;
}

static int compare_pages(const void* one, const void* other) {
  const Visit* left = one;
  const Visit* right = other;

  if (left->relation != right->relation)
    return RelationGetRelid(left->relation) < RelationGetRelid(right->relation) ? -1 : 1;
  return (left->block > right->block) - (left->block < right->block);
}

static int32 compare_with(const Visit* visit, Page page, OffsetNumber offset) {
  return _bt_compare(visit->relation, visit->probes->key, page, offset);
}

static IndexTuple tuple_at(Page page, OffsetNumber offset) {
  return (IndexTuple)PageGetItem(page, PageGetItemId(page, offset));
}

// The first item that is not less than the key.
static OffsetNumber search(const Visit* visit, Page page) {
  OffsetNumber low = P_FIRSTDATAKEY(BTPageGetOpaque(page));
  OffsetNumber high = OffsetNumberNext(PageGetMaxOffsetNumber(page));

  while (low < high) {
    const OffsetNumber middle = low + (high - low) / 2;

    if (compare_with(visit, page, middle) > 0)
      low = OffsetNumberNext(middle);
    else
      high = middle;
  }
  return low;
}

// A scan goes from leaf to leaf, so on a higher level only the first child is on its way.
static void follow_children(Walk* walk, const Visit* visit, Page page) {
  const OffsetNumber last = PageGetMaxOffsetNumber(page);
  const OffsetNumber first = OffsetNumberPrev(search(visit, page));
  const int most = visit->level == 1 ? walk->most_leaves_of_key : 1;
  Visit child = {visit->relation, 0, visit->level - 1, visit->probes, visit->value, false};

  if (first < P_FIRSTDATAKEY(BTPageGetOpaque(page))) return;
  if (!visit->probes->reads_whole_range && first < last &&
      compare_with(visit, page, OffsetNumberNext(first)) == 0)
    return;
  for (OffsetNumber offset = first; offset <= last && offset - first < most; offset++) {
    if (offset > first && compare_with(visit, page, offset) != 0) return;
    child.block = BTreeTupleGetDownLink(tuple_at(page, offset));
    add_visit(walk, &walk->next, child);
  }
}

static void follow_rows(Walk* walk, const Visit* visit, Page page) {
  const OffsetNumber last = PageGetMaxOffsetNumber(page);
  Visit row = {.relation = walk->table, .block = InvalidBlockNumber, .probes = visit->probes};

  if (visit->probes->heap == HEAP_NEVER) return;
  for (OffsetNumber offset = search(visit, page);
       offset <= last && compare_with(visit, page, offset) == 0; offset++) {
    IndexTuple tuple = tuple_at(page, offset);
    const bool is_list = BTreeTupleIsPosting(tuple);

    if (ItemIdIsDead(PageGetItemId(page, offset)) || !shim_passes_filters(visit->probes, tuple))
      continue;
    for (int i = 0; i < (is_list ? BTreeTupleGetNPosting(tuple) : 1); i++) {
      const BlockNumber block = ItemPointerGetBlockNumberNoCheck(
          is_list ? BTreeTupleGetPostingN(tuple, i) : &tuple->t_tid);

      if (block == row.block) continue;
      row.block = block;
      add_visit(walk, &walk->rows, row);
    }
  }
}

static void search_page(Walk* walk, const Visit* visit, Page page) {
  const Probes* probes = visit->probes;
  BTPageOpaque opaque;

  if (PageIsNew(page) || PageGetSpecialSize(page) != MAXALIGN(sizeof(BTPageOpaqueData))) return;
  opaque = BTPageGetOpaque(page);
  if (P_IGNORE(opaque) || P_ISMETA(opaque) || opaque->btpo_level != visit->level) return;
  probes->key->scankeys[probes->listed].sk_argument = visit->value;
  if (!P_RIGHTMOST(opaque) && compare_with(visit, page, P_HIKEY) > 0) return;
  if (P_ISLEAF(opaque))
    follow_rows(walk, visit, page);
  else if (visit->level > 0)
    follow_children(walk, visit, page);
}

// Returns whether shared buffers lacked the page. Asking takes time too, which would otherwise be
// missing from the time spent on reads.
static bool ask_for(Walk* walk, const Visit* visit) {
  instr_time started;
  instr_time spent;
  bool is_missing;

  CHECK_FOR_INTERRUPTS();
  walk->pages_left--;
  if (!track_io_timing)
    return PrefetchBuffer(visit->relation, MAIN_FORKNUM, visit->block).initiated_io;
  INSTR_TIME_SET_CURRENT(started);
  is_missing = PrefetchBuffer(visit->relation, MAIN_FORKNUM, visit->block).initiated_io;
  if (!is_missing) return false;
  INSTR_TIME_SET_CURRENT(spent);
  INSTR_TIME_SUBTRACT(spent, started);
  INSTR_TIME_ADD(pgBufferUsage.shared_blk_read_time, spent);
  pgstat_count_buffer_read_time(INSTR_TIME_GET_MICROSEC(spent));
  return true;
}

// Puts the visits in order, and returns how many pages shared buffers lacked.
static int ask_for_level(Walk* walk, Visits* visits) {
  Visit* items = visits->items;
  int missing = 0;

  qsort(items, visits->count, sizeof(Visit), compare_pages);
  // One page has nothing to overlap with.
  if (compare_pages(&items[0], &items[visits->count - 1]) == 0) return 0;
  for (int i = 0; i < visits->count; i++) {
    if (i > 0 && compare_pages(&items[i - 1], &items[i]) == 0) continue;
    items[i].was_missing = ask_for(walk, &items[i]);
    missing += items[i].was_missing;
  }
  return missing;
}

static void ask_for_rows(Walk* walk) {
  for (int i = 0; i < walk->rows.count && walk->pages_left > 0; i++) {
    Visit* row = &walk->rows.items[i];
    BlockNumber* recent = &walk->recent[row->block % RECENT_PAGES];

    if (*recent == row->block + 1 ||
        (row->probes->heap == HEAP_UNLESS_ALL_VISIBLE &&
         VM_ALL_VISIBLE(walk->table, row->block, &walk->visibility_map)))
      continue;
    *recent = row->block + 1;
    row->was_missing = ask_for(walk, row);
    if (!row->was_missing) continue;
    walk->rows_missing++;
    walk->last_missing = *row;
  }
  walk->rows.count = 0;
}

static Buffer read_page(const Visit* visit, ShimRound* round) {
  instr_time started;
  instr_time spent;
  Buffer buffer;

  CHECK_FOR_INTERRUPTS();
  if (!visit->was_missing) return ReadBuffer(visit->relation, visit->block);
  INSTR_TIME_SET_CURRENT(started);
  buffer = ReadBuffer(visit->relation, visit->block);
  INSTR_TIME_SET_CURRENT(spent);
  INSTR_TIME_SUBTRACT(spent, started);
  round->longest_read = Max(round->longest_read, INSTR_TIME_GET_DOUBLE(spent));
  return buffer;
}

static ShimRound descend_one_level(Walk* walk) {
  Visits visits = walk->next;
  ShimRound round = {.pages = ask_for_level(walk, &visits)};

  walk->next = (Visits){0};
  for (int i = 0; i < visits.count;) {
    const Visit* first = &visits.items[i];
    const Buffer buffer = read_page(first, &round);

    LockBuffer(buffer, BUFFER_LOCK_SHARE);
    for (; i < visits.count && compare_pages(first, &visits.items[i]) == 0; i++)
      search_page(walk, &visits.items[i], BufferGetPage(buffer));
    UnlockReleaseBuffer(buffer);
    ask_for_rows(walk);
  }
  pfree(visits.items);
  return round;
}

// The wait for the last page shows how slow the disk is. The scan would have had to wait for it
// too.
static ShimRound time_rows(const Walk* walk) {
  ShimRound round = {.pages = walk->rows_missing};

  if (round.pages > 1) ReleaseBuffer(read_page(&walk->last_missing, &round));
  return round;
}

int shim_descend(const List* scans, Relation table, int most_leaves_of_key, int most_pages,
                 ShimDescent* descent) {
  Walk walk = {.table = table, .most_leaves_of_key = most_leaves_of_key, .pages_left = most_pages};
  const ListCell* cell;
  int missing = 0;

  foreach (cell, scans) {
    Probes* probes = lfirst(cell);

    for (int i = 0; i < probes->value_count; i++) {
      add_visit(&walk, &walk.next,
                (Visit){probes->index, probes->root, probes->root_level, probes, probes->values[i],
                        false});
    }
  }
  descent->keys = walk.next.count;
  while (walk.next.count > 0) descent->rounds[descent->round_count++] = descend_one_level(&walk);
  if (BufferIsValid(walk.visibility_map)) ReleaseBuffer(walk.visibility_map);
  descent->rounds[descent->round_count++] = time_rows(&walk);
  for (int i = 0; i < descent->round_count; i++) missing += descent->rounds[i].pages;
  elog(DEBUG2, "senzing_tune prefetched %d pages of \"%s\" for %d keys", missing,
       RelationGetRelationName(table), descent->keys);
  return most_pages - walk.pages_left;
}
