#include "deck/yaml/keys.hpp"

#include <algorithm>
#include <utility>

namespace oth::deck::yaml {

std::string Value::map(const std::function<void(Keys&)>& rows, bool block) const {
  Keys keys(*this, block);
  rows(keys);
  keys.listing_ = false;
  keys.rows_ = 0;
  if (entry) keys.given_ = entry->map(keys.names_);
  rows(keys);
  if (reading()) return {};
  if (writing()) return block ? keys.text_ : "{" + keys.text_ + "}";
  const std::string required = keys.required_.empty() ? "" : "\"required\": [" + keys.required_ + "], ";
  return R"({"type": "object", "additionalProperties": false, )" + required + "\"properties\": {" +
         indented(keys.text_) + "\n}}";
}

std::string Value::defined(const std::string& name, const std::function<std::string()>& make) const {
  if (!describing()) return {};
  if (const auto [place, fresh] = pass.definitions.try_emplace(name); fresh) place->second = make();
  return R"({"$ref": "#/$defs/)" + name + "\"}";
}

std::optional<Entry> Keys::row(std::string_view key, bool required, bool empty, std::string_view help,
                               const std::function<std::string(const Value&)>& apply) {
  const Condition condition = std::exchange(next_, {});
  ++rows_;
  if (listing_) {
    names_.push_back(key);
  } else if (reading()) {
    std::optional<Entry> entry = required && condition.applies ? given()[key] : given().find(key);
    refuse_key(!condition.applies, key, condition.fault, condition.remedy);
    if (entry) apply({pass(), &*entry});
    return entry;
  } else if (value_.describing()) {
    std::string schema = apply({pass()});
    if (!help.empty()) schema.insert(1, "\"description\": " + quoted_text(help) + ", ");
    text_ += (text_.empty() ? "\n" : ",\n") + quoted_text(key) + ": " + schema;
    if (required && condition.fault.empty()) append_item(required_, quoted_text(key));
  } else if (condition.written && condition.applies && !empty) {
    const std::string text = apply({pass(), nullptr, block_});
    const bool below = text.empty() || text.starts_with('\n');
    const std::string line = std::string(key) + (below ? ":" + indented(text) : ": " + text);
    block_ ? void(text_.append("\n").append(line)) : append_item(text_, line);
  }
  return std::nullopt;
}

Keys& Keys::written_if(bool written) {
  next_.written = written;
  return *this;
}

Keys& Keys::only_if(bool applies, std::string_view fault, std::string_view remedy) {
  next_ = {next_.written, applies, fault, remedy};
  return *this;
}

void Keys::refuse(bool wrong, std::string_view fault, std::string_view remedy) const {
  if (wrong && reading()) entry().fail(std::string(fault), std::string(remedy));
}

void Keys::refuse_key(bool wrong, std::string_view key, std::string_view fault,
                      std::string_view remedy) const {
  if (wrong && has(key)) given()[key].fail(std::string(fault), std::string(remedy));
}

int Keys::one_of(std::span<const std::string_view> keys, int otherwise) const {
  return reading() ? std::ranges::find(keys, given().one_of(keys).key()) - keys.begin() : otherwise;
}

std::string indented(std::string_view text) {
  std::string result;
  for (const char c : text) result.append(1, c).append(c == '\n' ? 2 : 0, ' ');
  return result;
}

std::string quoted_text(std::string_view text) {
  std::string quoted = "\"";
  for (const char c : text) quoted.append(c == '"' || c == '\\' ? 1 : 0, '\\').append(1, c);
  return quoted + '"';
}

void append_item(std::string& list, std::string_view item) {
  list.append(list.empty() ? "" : ", ").append(item);
}

}  // namespace oth::deck::yaml
