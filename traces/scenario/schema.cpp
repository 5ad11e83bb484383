#include "traces/scenario/schema.hpp"

namespace roofshare {
namespace {

/// A number, in any of the spellings that YAML takes for text.
constexpr std::string_view number_text = R"(^[-+]?[0-9.][0-9.,_' eE+-]*$)";

Json schema_of(const std::vector<Form>& forms);

Json quantity_schema(const Form& form) {
  const auto [noun, example] = description_of(form.dimension);
  Json schema{{"title", std::string(noun) + ", such as " + std::string(example)},
              {"type", {"string", "number"}},
              {"pattern", R"(^[+]?[0-9.])"}};
  schema[form.zero == Zero::allowed ? "minimum" : "exclusiveMinimum"] = 0;
  if (scale_of("", form.dimension)) return schema;
  schema["maximum"] = 0;
  schema["pattern"] = form.dimension == Dimension::share ? R"(^([+]?[0-9.].*%|0)$)" : R"(^([+]?[0-9.].*[a-zA-Z]|0)$)";
  return schema;
}

Json mapping_schema(const Keys& keys) {
  Json schema{{"type", "object"}};
  for (const auto& [name, forms, summary] : keys) {
    Json& property = schema["properties"][std::string(name)] = schema_of(forms);
    if (!summary.empty()) property["description"] = summary;
    schema["additionalProperties"] = false;
  }
  return schema;
}

Json schema_of(const Form& form) {
  switch (form.kind) {
    case Form::Kind::text:
      break;
    case Form::Kind::flag:
      return {{"enum", {true, false, "yes", "no", "on", "off", 0, 1}}};
    case Form::Kind::number:
      return {{"type", {"number", "string"}}, {"pattern", number_text}};
    case Form::Kind::whole:
      return {
          {"type", {"integer", "string"}}, {"pattern", number_text}, {"minimum", form.least}, {"maximum", form.most}};
    case Form::Kind::quantity:
      return quantity_schema(form);
    case Form::Kind::word:
      return {{"enum", form.words}};
    case Form::Kind::mapping:
      return mapping_schema(form.keys);
    case Form::Kind::list:
      return {{"type", "array"}, {"minItems", 1}, {"items", schema_of(form.items)}};
  }
  Json schema{{"type", {"string", "number"}}};
  // Editors offer these, and allow others.
  if (!form.words.empty()) schema["examples"] = form.words;
  return schema;
}

Json schema_of(const std::vector<Form>& forms) {
  if (forms.size() == 1) return schema_of(forms.front());
  Json schema;
  for (const Form& form : forms) schema["anyOf"].push_back(schema_of(form));
  return schema;
}

}  // namespace

Json json_schema(const Keys& keys, std::string_view title) {
  Json schema{{"$schema", "http://json-schema.org/draft-07/schema#"}, {"title", title}};
  schema.update(mapping_schema(keys));
  return schema;
}

}  // namespace roofshare
