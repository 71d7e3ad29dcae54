// A type as data, from which the library writes it out again for NVRTC.
//
// A template is taken apart into its arguments, so that each WEFT_FUNCTOR within it is found and brings its source.
// That works if its parameters are types, after at most one int. So any template that can hold a functor has that form.
#pragma once

#include <array>
#include <span>
#include <string_view>

#include "weft/detail/device/numbers.hpp"

// Not within `weft`, because g++ leaves a function's own namespace out of the names that it prints.
namespace weft_detail_names {

constexpr std::string_view argument_in(std::string_view signature) {
  signature.remove_prefix(signature.find('=') + 2);
  signature.remove_suffix(1);
  return signature;
}

template <class T>
constexpr auto of_type() {
  return argument_in(__PRETTY_FUNCTION__);
}

template <template <class...> class Template>
constexpr auto of_template() {
  return argument_in(__PRETTY_FUNCTION__);
}

template <template <int, class...> class Template>
constexpr auto of_numbered_template() {
  return argument_in(__PRETTY_FUNCTION__);
}

}  // namespace weft_detail_names

namespace weft::detail {

struct type_text {
  enum class kind : std::uint8_t { name, functor, constant, instance, numbered_instance };

  kind form;
  std::string_view text;  ///< The name of a type or template, or a functor's parameters and body.
  bool is_known;          ///< Whether NVRTC can be told all of it.
  std::span<const type_text* const> arguments = {};
  int number = 0;                         ///< What comes before the arguments of a `numbered_instance`.
  const type_text* value_type = nullptr;  ///< What the host's compiler found a functor among the arguments to return.
};

template <class T>
concept has_source = requires { T::weft_source(); };

/// Whether NVRTC has a type of this name that is laid out as T is. Of the standard library it has the functors.
template <class T>
constexpr bool is_known_as(std::string_view name) {
  if constexpr (std::is_class_v<T> && !half_like<T>) {
    const bool is_libcudacxx = name.starts_with("cuda::");
    return name.starts_with("weft::") || (is_libcudacxx && complex_like<T>) ||
           ((is_libcudacxx || name.starts_with("std::")) && std::is_empty_v<T>);
  } else {
    return one_of<T, void, __int128_t, __uint128_t> || (real_number<T> && !std::same_as<T, long double>);
  }
}

// Hidden, or the loader would give one text to two plugins whose own functors have the same name.
#pragma GCC visibility push(hidden)

template <class T>
struct text_of {
  static constexpr std::string_view name = weft_detail_names::of_type<T>();
  static constexpr type_text value{type_text::kind::name, name, is_known_as<T>(name)};
};

template <class T>
  requires has_source<T> && (!std::is_const_v<T>)
struct text_of<T> {
  static constexpr type_text value{type_text::kind::functor, T::weft_source(), true};
};

template <class... Ts>
struct argument_texts {
  static constexpr std::array<const type_text*, sizeof...(Ts)> all{&text_of<Ts>::value...};
  static constexpr bool are_known = (text_of<Ts>::value.is_known && ...);
};

template <class T>
struct text_of<const T> {
  static constexpr type_text value{type_text::kind::constant, "", argument_texts<T>::are_known, argument_texts<T>::all};
};

template <class T, class... Arguments>
constexpr const type_text* functor_result_in() {
  if constexpr ((has_source<Arguments> || ...) && requires { typename T::value_type; }) {
    return &text_of<typename T::value_type>::value;
  } else {
    return nullptr;
  }
}

template <template <class...> class Template, class... Ts>
struct text_of<Template<Ts...>> {
  static constexpr std::string_view name = weft_detail_names::of_template<Template>();
  static constexpr type_text value{.form = type_text::kind::instance,
                                   .text = name,
                                   .is_known = is_known_as<Template<Ts...>>(name) && argument_texts<Ts...>::are_known,
                                   .arguments = argument_texts<Ts...>::all,
                                   .value_type = functor_result_in<Template<Ts...>, Ts...>()};
};

template <template <int, class...> class Template, int N, class T, class... Ts>
struct text_of<Template<N, T, Ts...>> {
  static constexpr std::string_view name = weft_detail_names::of_numbered_template<Template>();
  static constexpr type_text value{.form = type_text::kind::numbered_instance,
                                   .text = name,
                                   .is_known = name.starts_with("weft::") && argument_texts<T, Ts...>::are_known,
                                   .arguments = argument_texts<T, Ts...>::all,
                                   .number = N};
};

#pragma GCC visibility pop

}  // namespace weft::detail
