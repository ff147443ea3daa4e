"""Prints C that compiles only if the source numbers its kinds as docs/formats.md does."""

import formats

COUNTS = {"LW_EVENT_": "LW_EVENT_KIND_COUNT", "LW_ASSUME_": "LW_ASSUMPTION_COUNT",
          "LW_END_": "LW_END_COUNT", "LW_OP_": "LW_OP_COUNT", "LW_": "LW_CACHE_EVENTS"}

for header in "distillate/distillate.h", "runtime/cache/format.h", "sampler/format.h":
    print(f'#include "{header}"')
for prefix, names in formats.KINDS.items():
    for number, name in enumerate(names):
        print(f"_Static_assert({prefix}{name.upper().replace('-', '_')} == {number},",
              '"this number is in files that users have: add new kinds at the end");')
for prefix, count in COUNTS.items():
    print(f"_Static_assert({count} == {len(formats.KINDS[prefix])},",
          '"add the new kind to docs/formats.md");')
