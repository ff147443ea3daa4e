"""C sources of any size for everything.py. Each seed gives others, so none can be tuned on."""

PRELUDE = """#include <pthread.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
"""
TYPES = ["uint8_t", "uint16_t", "uint32_t", "uint64_t"]


def struct(name, members, random):
    """Members m0, m1 and so on, with cold ones between them."""
    body = "".join(f"  volatile {random.choice(TYPES)} m{i};\n"
                   f"  char cold{i}[{random.randrange(1, 40)}];\n" for i in range(members))
    return f"struct {name} {{\n{body}}};\n"


def statement(random, members):
    """On `f`, a struct flow, and `x`."""
    a, b = random.randrange(members), random.randrange(members)
    return random.choice([
        f"f->m{a} += x ^ {random.randrange(999)};",
        f"x = x * {2 * random.randrange(999) + 1} + f->m{a};",
        f"if (x & {1 << random.randrange(20)}) f->m{a} = f->m{b};",
        f"table[(x >> {random.randrange(20)}) % 4096] += f->m{b};",
        f"for (unsigned i = 0; i < x % 4; i++) x += table[(x + i) % 4096] + f->m{a};",
    ])


def handler(name, statements, random):
    body = "\n  ".join(statement(random, 20) for _ in range(statements))
    return f"""__attribute__((noinline)) unsigned {name}(struct flow *f, unsigned x) {{
  char *note = malloc(16 + x % 64);
  if (!note) return x;
  note[x % 16] = (char)x;
  __asm__("" : : "r"(note) : "memory");
  {body}
  free(note);
  return x;
}}
"""


def unit(functions, statements, random):
    return (PRELUDE + struct("flow", 20, random) + "_Thread_local unsigned table[4096];\n" +
            "".join(handler(f"handle{i}", statements, random) for i in range(functions)))


def server(functions, random):
    """Two threads call each function argv[1] times, on flows of their own."""
    return unit(functions, 12, random) + f"""
static unsigned (*const handlers[])(struct flow *, unsigned) = {{
  {", ".join(f"handle{i}" for i in range(functions))}}};
static long rounds;
static void *serve(void *unused) {{
  struct flow *flows = calloc(512, sizeof *flows);
  unsigned x = 1;
  for (unsigned i = 0; flows && i < {functions}; i++)
    for (long round = 0; round < rounds; round++)
      x = handlers[i](&flows[(x >> 8) % 512], x * 2654435761u + (unsigned)round);
  free(flows);
  return unused;
}}
int main(int count, char **words) {{
  pthread_t other;
  rounds = atol(words[count - 1]);
  pthread_create(&other, NULL, serve, NULL);
  serve(NULL);
  return pthread_join(other, NULL);
}}
"""


def crowd(threads):
    """Each thread counts in its own word of one array, and under one lock."""
    return PRELUDE + f"""static volatile long counts[{threads}], total;
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static void *count(void *own) {{
  for (int i = 0; i < 100000; i++) {{
    ++*(volatile long *)own;
    if (i % 1000) continue;
    pthread_mutex_lock(&lock);
    total++;
    pthread_mutex_unlock(&lock);
  }}
  return NULL;
}}
int main(void) {{
  static pthread_t all[{threads}];
  for (int i = 0; i < {threads}; i++) pthread_create(&all[i], NULL, count, (void *)&counts[i]);
  for (int i = 0; i < {threads}; i++) pthread_join(all[i], NULL);
}}
"""


def library(functions, random):
    """Each function has a type and a table of its own."""
    return PRELUDE + "".join(f"""{struct(f"type{i}", 2, random)}struct type{i} table{i}[8];
int get{i}(unsigned n) {{ return n < 8 ? table{i}[n].m1 : -1; }}
""" for i in range(functions))


def flow_function(members, body, random):
    """`route` takes a flow and a packet. -DWIDER moves the flow's members."""
    return (PRELUDE + struct("flow", members, random).replace("{\n", """{
#ifdef WIDER
  char added[24];
#endif
""", 1) + f"""volatile uint32_t table[4096];
__attribute__((noinline)) void route(struct flow *f, const uint8_t *packet) {{
{body}}}
""")


def router(paths, random):
    """A ten-way choice for each digit of `paths`."""
    def choice(digit):
        bounds = sorted(random.sample(range(1, 250), 9))
        ways = [f"f->m{10 * digit + way} += table[packet[{8 + digit}] + {way}];"
                for way in range(10)]
        return "".join(f"  if (packet[{digit}] < {bound}) {way} else\n"
                       for bound, way in zip(bounds, ways)) + f"  {ways[-1]}\n"

    digits = len(str(paths)) - 1
    return flow_function(10 * digits, "".join(map(choice, range(digits))), random)


def scanner(accesses, random):
    """One long path, if its loop is not summarised."""
    return flow_function(4, f"""  for (unsigned i = 0; i < {accesses // 4}; i++) {{
    f->m0 = table[i * {2 * random.randrange(999) + 1} % 4096];
    f->m1 = packet[i];
  }}
""", random)


def validator(checks, random):
    """Each check reads a member of its own and can return, so the tree is as deep as it is wide."""
    order = random.sample(range(checks), checks)
    return flow_function(checks, "".join(
        f"  if (f->m{member} == packet[{i}]) return;\n" for i, member in enumerate(order)), random)


def cipher(rounds, random):
    """Every round mixes in the key, and one in ten looks up a table by it."""
    def round_of(i):
        look_up = f" a ^= box[b >> {random.randrange(24)} & 255];" if i % 10 == 9 else ""
        turn = random.randrange(1, 32)
        return (f"  a += key[{i % 8}] + b; b = (b << {turn} | b >> {32 - turn}) ^ a;{look_up}\n")

    return PRELUDE + f"""uint32_t box[256];
void encrypt(const uint32_t *key, uint32_t *block) {{
  uint32_t a = block[0], b = block[1];
{"".join(map(round_of, range(rounds)))}  block[0] = a; block[1] = b;
}}
"""


def rules(count, random):
    return [(random.randrange(3), random.randrange(64), random.randrange(256))
            for _ in range(count)]


def rule_engine(table):
    """`classify` interprets a table of rules, and main() those of a file."""
    return PRELUDE + f"""struct rule {{ int kind, place, value; }};
const struct rule builtin[] = {{{", ".join("{%d, %d, %d}" % rule for rule in table)}, {{-1}}}};
#ifdef MARKED
LINEWISE_SPECIALIZE
#endif
unsigned classify(const struct rule *rule, const uint8_t *packet) {{
  unsigned score = 0;
  for (; rule->kind >= 0; rule++)
    if (rule->kind == 0) score += packet[rule->place] == rule->value;
    else if (rule->kind == 1) score ^= packet[rule->place] & rule->value;
    else score = score * 3 + packet[rule->place];
  return score;
}}
unsigned classify_builtin(const uint8_t *packet) {{ return classify(builtin, packet); }}
int main(int count, char **words) {{
  static struct rule loaded[{len(table) + 1}];
  struct rule *next = loaded;
  char line[64];
  uint8_t packet[64] = {{0}};
  FILE *file = fopen(words[count - 1], "r");
  while (file && next < loaded + {len(table)} && fgets(line, sizeof line, file))
    next += sscanf(line, "%d %d %d", &next->kind, &next->place, &next->value) == 3;
  next->kind = -1;
  return fread(packet, 1, sizeof packet, stdin) && classify(loaded, packet) % 2;
}}
"""


def tagged(tags):
    """Goes 10,000 times through its codetags, or with an argument through a plain array."""
    definitions = "".join(f"  {{ LW_CODETAG(counter, tag{i}) = {{LW_CODETAG_HERE, 1}}; }}\n"
                          for i in range(tags))
    return f"""#include <linewise/codetag.h>
struct counter {{ lw_codetag tag; volatile long calls; }};
LW_CODETAG_TYPE(counter, struct counter, tag);
struct counter plain[{tags}];
int main(int count, char **words) {{
{definitions}  for (int round = 0; round < 10000; round++)
    if (count > 1)
      for (int i = 0; i < {tags}; i++) plain[i].calls++;
    else
      LW_CODETAG_EACH (counter, tag) lw_container_of(tag, struct counter, tag)->calls++;
  return !words;
}}
"""
