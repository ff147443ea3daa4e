"""Prints functions that store at the end of a long chain of instructions."""


def chain(name, length, step):
    print(f"define void @{name}(ptr %p, i64 %v0) {{")
    for i in range(length):
        print(step.format(this=f"%v{i}", next=f"%v{i + 1}"))
    print(f"%at = getelementptr i8, ptr %p, i64 %v{length}\nstore i8 0, ptr %at\nret void\n}}")


chain("sum", 50000, "{next} = add i64 {this}, 1")
chain("mix", 200, "{next}.high = lshr i64 {this}, 7\n{next} = mul i64 {next}.high, {this}")
