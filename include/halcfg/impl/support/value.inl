// Definitions for value.hpp.
#pragma once

namespace halcfg {

HALCFG_INLINE_HOT value value::create(kind type, location where) {
  value item;
  item.type = type;
  item.where = std::move(where);
  return item;
}

HALCFG_INLINE value value::string(std::string text, location where) {
  value item = create(kind::string, std::move(where));
  item.text = std::move(text);
  return item;
}

HALCFG_INLINE value value::attribute(std::string text) {
  value item = string(std::move(text));
  item.type = kind::attribute;
  return item;
}

HALCFG_INLINE value value::list(std::vector<value> items, location where) {
  return create(kind::list, std::move(where)).with_children(std::move(items));
}

HALCFG_INLINE_HOT std::span<const value> value::children() const {
  return {children_ ? children_->data() : nullptr, children_ ? children_->size() : 0};
}

HALCFG_INLINE_HOT std::span<const value> value::items() const {
  return is(kind::list) ? children() : std::span(this, *this ? 1 : 0);
}

HALCFG_INLINE_HOT std::span<const value> value::entries() const {
  return is(kind::table) ? children() : std::span<const value>();
}

HALCFG_INLINE_HOT value value::with_children(std::vector<value> children) const {
  value copy = *this;
  copy.children_ = std::make_shared<std::vector<value>>(std::move(children));
  return copy;
}

HALCFG_INLINE std::vector<const value *> value::get_entries_in_source_order() const {
  std::vector<const value *> sorted;
  for (const value &entry : entries())
    sorted.push_back(&entry);
  std::sort(sorted.begin(), sorted.end(), [](const value *a, const value *b) {
    return a->key_position != b->key_position ? a->key_position < b->key_position : a < b;
  });
  return sorted;
}

HALCFG_INLINE_HOT const value &value::operator[](std::string_view name) const {
  static const value absent;
  const std::size_t index = find_lower_bound(name);
  const std::span<const value> sorted = entries();
  return index < sorted.size() && sorted[index].key == name ? sorted[index] : absent;
}

HALCFG_INLINE_HOT const value &value::at(std::string_view path) const {
  const value &exact_match = (*this)[path];
  const std::size_t dot = path.find('.');
  if (exact_match || dot == std::string_view::npos)
    return exact_match;
  return (*this)[path.substr(0, dot)].at(path.substr(dot + 1));
}

HALCFG_INLINE void value::set(std::string_view name, value entry) {
  const bool exists = static_cast<bool>((*this)[name]);
  if (!exists && !entry)
    return;
  entry.key = name;
  if (!is(kind::table) || children_.use_count() != 1)
    children_ = std::make_shared<std::vector<value>>(
        is(kind::table) && children_ ? *children_ : std::vector<value>());
  type = kind::table;
  const auto iterator =
      children_->begin() + static_cast<std::ptrdiff_t>(find_lower_bound(entry.key));
  if (!exists)
    children_->insert(iterator, std::move(entry));
  else if (entry)
    *iterator = std::move(entry);
  else
    children_->erase(iterator);
}

HALCFG_INLINE strings value::get_texts() const {
  strings item_texts;
  for (const value &item : items())
    item_texts.push_back(item.text);
  return item_texts;
}

HALCFG_INLINE bool value::operator==(const value &other) const {
  const auto are_equal = [&](const value &a, const value &b) {
    return (is(kind::list) || a.key == b.key) && a == b;
  };
  return type == other.type && boolean == other.boolean && integer == other.integer &&
         real == other.real && text == other.text &&
         (children_ == other.children_ ||
          std::equal(children().begin(), children().end(), other.children().begin(),
                     other.children().end(), are_equal));
}

HALCFG_INLINE_HOT std::size_t value::find_lower_bound(std::string_view name) const {
  const std::span<const value> sorted = entries();
  const auto precedes = [](const value &entry, std::string_view key) { return entry.key < key; };
  return static_cast<std::size_t>(std::lower_bound(sorted.begin(), sorted.end(), name, precedes) -
                                  sorted.begin());
}

HALCFG_INLINE std::string to_string(const value &item) {
  strings parts;
  switch (item.type) {
  case value::kind::absent:
    break;
  case value::kind::boolean:
    return item.boolean ? "true" : "false";
  case value::kind::integer:
    return std::to_string(item.integer);
  case value::kind::real:
    return text::real_to_string(item.real);
  case value::kind::string:
    return item.unchecked ? "{ unchecked = " + text::quote(item.text) + " }"
                          : text::quote(item.text);
  case value::kind::attribute:
    return "{ mlir = " + text::quote(item.text) + " }";
  case value::kind::list:
    for (const value &element : item.items())
      parts.push_back(to_string(element));
    return '[' + text::join(parts, ", ") + ']';
  case value::kind::table:
    for (const value &entry : item.entries())
      parts.push_back(text::join_key_path({}, entry.key) + " = " + to_string(entry));
    return parts.empty() ? "{}" : "{ " + text::join(parts, ", ") + " }";
  }
  return "nothing";
}

HALCFG_INLINE value merge(const value &base, const value &overlay) {
  if (!base.is(value::kind::table) || !overlay.is(value::kind::table))
    return overlay ? overlay : base;
  std::vector<value> merged;
  merged.reserve(base.entries().size() + overlay.entries().size());
  auto base_entry = base.entries().begin();
  const auto base_end = base.entries().end();
  for (const value &entry : overlay.entries()) {
    while (base_entry != base_end && base_entry->key < entry.key)
      merged.push_back(*base_entry++);
    const bool is_in_both = base_entry != base_end && base_entry->key == entry.key;
    merged.push_back(is_in_both ? merge(*base_entry++, entry) : entry);
  }
  while (base_entry != base_end)
    merged.push_back(*base_entry++);
  return base.with_children(std::move(merged));
}

HALCFG_INLINE std::string describe_origin(const value &item) {
  std::string source =
      item.where ? item.where.file->path() + ':' + std::to_string(item.where.at.line) : "";
  if (!item.derived_by)
    return source;
  return text::concat({to_string(*item.derived_by), source.empty() ? "" : ", from ", source});
}

} // namespace halcfg
