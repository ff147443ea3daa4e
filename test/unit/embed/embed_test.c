/* Frames and site tables read back as they were written, and no damage goes unnoticed. */
#include "unit.h"

#include "embed/embed.h"

static const lw_embed_site sites[] = {
    {"f", 0, LW_EMBED_READ, "p + 8", "4"},
    {"f", 1, LW_EMBED_READ_WRITE, "load0(p + 8)", "4*n"},
    {"g", 0, LW_EMBED_PREFETCH, "table", "1"},
};

static const uint8_t bitcode[] = {'B', 'C', 0, 0xde, 0};

static void add_frame(lw_embed_buffer *section)
{
    lw_embed_buffer table = {0};
    for (size_t i = 0; i < LW_COUNT(sites); i++)
        lw_embed_write_site(&table, &sites[i]);
    lw_embed_write_frame(
        section, &(lw_embed_frame){19, {bitcode, sizeof bitcode}, {table.items, table.count}});
    free(table.items);
}

static void expect_frame(lw_embed_span *section)
{
    lw_error error;
    lw_embed_frame frame;
    assert_int_equal(lw_embed_next_frame(section, &frame, &error), LW_EMBED_FOUND);
    assert_int_equal(frame.llvm_version, 19);
    assert_int_equal(frame.bitcode.size, sizeof bitcode);
    assert_memory_equal(frame.bitcode.bytes, bitcode, sizeof bitcode);

    lw_embed_site site = {0};
    for (size_t i = 0; i < LW_COUNT(sites); i++) {
        assert_int_equal(lw_embed_next_site(&frame.sites, &site, &error), LW_EMBED_FOUND);
        assert_string_equal(site.function, sites[i].function);
        assert_int_equal(site.number, sites[i].number);
        assert_int_equal(site.access, sites[i].access);
        assert_string_equal(site.address, sites[i].address);
        assert_string_equal(site.size, sites[i].size);
    }
    assert_int_equal(lw_embed_next_site(&frame.sites, &site, &error), LW_EMBED_END);
}

static lw_embed_step first_step(const uint8_t *bytes, size_t size)
{
    lw_error error;
    lw_embed_frame frame;
    return lw_embed_next_frame(&(lw_embed_span){bytes, size}, &frame, &error);
}

static void padded_frames_read_back(void **state)
{
    (void)state;
    lw_embed_buffer section = {0};
    for (int i = 0; i < 2; i++) {
        add_frame(&section);
        LW_EXTEND(section, section.count + 3);
    }
    lw_embed_span rest = {section.items, section.count};
    expect_frame(&rest);
    expect_frame(&rest);
    assert_int_equal(first_step(rest.bytes, rest.size), LW_EMBED_END);
    free(section.items);
}

static void every_cut_and_flipped_bit_is_an_error(void **state)
{
    (void)state;
    lw_embed_buffer section = {0};
    add_frame(&section);
    for (size_t size = 1; size < section.count; size++)
        assert_int_equal(first_step(section.items, size), LW_EMBED_ERROR);
    for (size_t bit = 0; bit < 8 * section.count; bit++) {
        section.items[bit / 8] ^= 1 << bit % 8;
        assert_int_equal(first_step(section.items, section.count), LW_EMBED_ERROR);
        section.items[bit / 8] ^= 1 << bit % 8;
    }
    free(section.items);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(padded_frames_read_back),
        cmocka_unit_test(every_cut_and_flipped_bit_is_an_error),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
