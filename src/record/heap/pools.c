#include "record/heap/pools.h"

#include "base/hash.h"

#include <glib.h>

// Smaller blocks are most of all, and keeping them in order would cost much.
enum { SMALLEST_HOST = 256 };

typedef struct {
  Block block;
  int64_t lent_bytes;
  GQueue guests;
} Host;

typedef struct {
  uint64_t id;
  GQueue members;
} Pool;

typedef struct {
  Pool *pool;
  Block block;
  Host *host; // May be null.
  GList in_pool, in_host;
} Member;

struct Pools {
  HeapBooks *books;
  Blocks *blocks;
  GTree *hosts;        // By address.
  GHashTable *pools;   // By id; only those that have members.
  GHashTable *members; // A set.
};

static int compare_addresses(const void *left, const void *right, void *unused) {
  (void)unused;
  uint64_t a = *(const uint64_t *)left, b = *(const uint64_t *)right;
  return (a > b) - (a < b);
}

static guint hash_member(const void *key) {
  return (guint)hash_quickly(((const Member *)key)->block.address);
}

static gboolean are_one_member(const void *left, const void *right) {
  const Member *a = left, *b = right;
  return a->pool == b->pool && a->block.address == b->block.address;
}

Pools *pools_new(HeapBooks *books, Blocks *blocks) {
  Pools *pools = g_new(Pools, 1);
  *pools = (Pools){books, blocks, g_tree_new_full(compare_addresses, NULL, NULL, g_free),
                   g_hash_table_new_full(g_int64_hash, g_int64_equal, NULL, g_free),
                   g_hash_table_new_full(hash_member, are_one_member, g_free, NULL)};
  for (size_t i = 0; i < blocks->capacity; i++)
    if (blocks->slots[i].address)
      pools_add_host(pools, &blocks->slots[i]);
  return pools;
}

static void abandon(void *key, void *value, void *context) {
  (void)value;
  const Member *member = key;
  Pools *pools = context;
  HeapLedger *ledger = pools->books->sites.ledger;
  heap_ledger_abandon(ledger, member->block.account, member->block.size);
  if (member->host)
    blocks_find(pools->blocks, member->host->block.address)->size -= member->block.size;
}

void pools_free(Pools *pools, bool are_abandoned) {
  if (are_abandoned)
    g_hash_table_foreach(pools->members, abandon, pools);
  g_hash_table_unref(pools->members);
  g_hash_table_unref(pools->pools);
  g_tree_unref(pools->hosts);
  g_free(pools);
}

static void lend(Pools *pools, Host *host, int64_t bytes) {
  host->lent_bytes += bytes;
  heap_ledger_lend(pools->books->sites.ledger, host->block.account, bytes);
}

static void release(Pools *pools, Member *member) {
  Pool *pool = member->pool;
  if (member->host) {
    g_queue_unlink(&member->host->guests, &member->in_host);
    lend(pools, member->host, -member->block.size);
  }
  heap_books_close(pools->books, &member->block);
  g_queue_unlink(&pool->members, &member->in_pool);
  g_hash_table_remove(pools->members, member);
  if (!pool->members.length)
    g_hash_table_remove(pools->pools, &pool->id);
}

static int compare_with_host(const void *key, const void *wanted) {
  const Block *host = key; // It starts with the address, which is the tree's key.
  uint64_t address = *(const uint64_t *)wanted;
  return address < host->address ? -1 : address - host->address >= (uint64_t)host->size;
}

// A pool within a pool's block could ask for more than the host has.
static Host *find_host(const Pools *pools, const HeapPoolCall *call) {
  Host *host = g_tree_search(pools->hosts, compare_with_host, &call->block);
  return host && (int64_t)call->size <= host->block.size - host->lent_bytes ? host : NULL;
}

static void allocate(Pools *pools, ThreadId thread, const HeapPoolCall *call, AccountId account) {
  Pool *pool = g_hash_table_lookup(pools->pools, &call->pool);
  if (!pool) {
    pool = g_memdup2(&(Pool){.id = call->pool}, sizeof *pool);
    g_hash_table_insert(pools->pools, &pool->id, pool);
  }
  Member *member = g_new(Member, 1);
  *member = (Member){pool, .host = find_host(pools, call), .in_pool.data = member,
                     .in_host.data = member};
  if (member->host) {
    g_queue_push_tail_link(&member->host->guests, &member->in_host);
    lend(pools, member->host, (int64_t)call->size);
  }
  member->block = heap_books_open(pools->books, thread, call->block, (int64_t)call->size, account);
  g_queue_push_tail_link(&pool->members, &member->in_pool);
  g_hash_table_add(pools->members, member);
}

void pools_apply(Pools *pools, ThreadId thread, PoolRequest request, const HeapPoolCall *call,
                 AccountId account) {
  Pool *pool = g_hash_table_lookup(pools->pools, &call->pool);
  if (request == POOL_EMPTIED) {
    for (guint left = pool ? pool->members.length : 0; left; left--)
      release(pools, pool->members.head->data);
    return;
  }
  Member *old = g_hash_table_lookup(pools->members, &(Member){pool, .block.address = call->block});
  // A block of no size has the address of the next.
  pools->books->unseen_frees += old && old->block.size && request == POOL_ALLOCATED;
  if (old)
    release(pools, old);
  if (request == POOL_ALLOCATED)
    allocate(pools, thread, call, account);
}

void pools_add_host(Pools *pools, const Block *block) {
  if (block->size < SMALLEST_HOST)
    return;
  Host *host = g_memdup2(&(Host){.block = *block}, sizeof *host);
  g_tree_insert(pools->hosts, &host->block.address, host);
}

void pools_remove_host(Pools *pools, const Block *block) {
  Host *host = block->size < SMALLEST_HOST ? NULL : g_tree_lookup(pools->hosts, &block->address);
  if (!host)
    return;
  while (host->guests.head)
    release(pools, host->guests.head->data);
  g_tree_remove(pools->hosts, &block->address);
}
