// JsonCpp there and back: a document is built, written and parsed, and a broken one is refused.
#include "threads.h"

#include <json/json.h>
#include <sstream>

static Json::Value make_document(long round)
{
    Json::Value document;
    for (int i = 0; i < 10; i++) {
        Json::Value &row = document["rows"][i];
        row["name"] = "row " + std::to_string(i * 7919 % 1009);
        row["weight"] = static_cast<int>(i + round);
    }
    return document;
}

static bool is_refused(const std::string &text)
{
    Json::Value ignored;
    try {
        std::istringstream(text) >> ignored;
    } catch (const Json::Exception &) {
        return true;
    }
    return false;
}

static long work(long rounds)
{
    long total = 0;
    for (long round = 0; round < rounds; round++) {
        Json::Value document = make_document(round), copy;
        std::string text = document.toStyledString();
        std::istringstream(text) >> copy;
        require(copy == document, "the document did not come back");
        require(is_refused(text.substr(0, text.size() / 2)), "half a document was accepted");
        total += static_cast<long>(text.size());
    }
    return total;
}
