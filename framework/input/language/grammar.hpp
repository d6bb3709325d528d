// The grammar of the model language. Only parser.cpp includes this.
//
// `Build<step, ...>` calls a step of the TreeBuilder when its rules match. Steps cannot be undone,
// so once a rule has built something it must match or fail with a message: it never backtracks.
#pragma once

#include <string_view>
#include <tao/pegtl.hpp>

#include "input/language/labels.hpp"
#include "input/language/tree_builder.hpp"

namespace thetahat::language::grammar {

using namespace tao::pegtl;

// ---- How rules reach the builder

template <auto Step>
struct CallStep {
  template <typename Input>
  static void apply(const Input& matched, TreeBuilder& builder) {
    (builder.*Step)(matched.string_view());
  }
};

template <Expected What>
struct CallFail {
  template <typename Input>
  static void apply(const Input& matched, TreeBuilder& builder) {
    builder.fail(matched.string_view(), What);
  }
};

struct SpansLines {
  static bool apply0(TreeBuilder& builder) { return builder.spans_lines(); }
};

template <auto Step, typename... Rules>
using Build = if_apply<seq<Rules...>, CallStep<Step>>;

/// An error at the start of `Rules`, if they match.
template <Expected What, typename... Rules>
using Refuse = if_apply<seq<Rules...>, CallFail<What>>;

template <Expected What, typename Rule>
using Expect = sor<Rule, Refuse<What>>;

template <typename... Rules>
using Nested = seq<Build<&TreeBuilder::descend>, Rules..., Build<&TreeBuilder::ascend>>;

// ---- Spacing

struct LineEnd : one<'\n', '\r'> {};
struct Comment : seq<one<'#'>, star<not_one<'\n', '\r'>>> {};
/// Where something must follow, so that a new line cannot end the statement.
struct Space : star<sor<blank, Comment, LineEnd>> {};
/// Where the statement could end.
struct Gap : sor<seq<apply0<SpansLines>, Space>, star<sor<blank, Comment>>> {};

// ---- Words

/// The alphabets of the world, without the blocks of Unicode that hold signs and spaces.
struct Letter : sor<identifier_first, utf8::one<U'µ'>,
                    utf8::ranges<0xC0, 0xD6, 0xD8, 0xF6, 0xF8, 0x1FFF, 0x3040, 0xD7FF>> {};
struct NamePart : sor<Letter, digit, one<'.'>> {};

template <char... Letters>
struct Keyword : seq<string<Letters...>, not_at<NamePart>> {};
struct And : Keyword<'a', 'n', 'd'> {};
struct Or : Keyword<'o', 'r'> {};
struct Not : Keyword<'n', 'o', 't'> {};

template <typename Rule>
using Word = Build<&TreeBuilder::push_word, Rule>;

struct PlainName : seq<not_at<sor<And, Or, Not>>, Letter, star<NamePart>> {};
struct QuotedName : seq<one<'`'>, plus<not_one<'`', '\n', '\r'>>, one<'`'>> {};
struct Identifier : sor<Word<sor<PlainName, QuotedName>>,
                        Refuse<Expected::closing_quote, one<'`'>, not_at<one<'`'>>>> {};

struct QuotedText : seq<one<'\''>, star<sor<two<'\''>, not_one<'\'', '\n', '\r'>>>, one<'\''>> {};
struct Text
    : sor<Build<&TreeBuilder::push_text, QuotedText>, Refuse<Expected::closing_quote, one<'\''>>> {
};

struct Digits : list<plus<digit>, one<'_'>> {};
struct Mantissa : sor<seq<Digits, opt<one<'.'>, opt<Digits>>>, seq<one<'.'>, Digits>> {};
struct Decimal : seq<Mantissa, opt<one<'e', 'E'>, opt<one<'+', '-'>>, Digits>> {};
struct Number : sor<Build<&TreeBuilder::push_number, Decimal, not_at<sor<Letter, one<'.'>>>>,
                    Refuse<Expected::end_of_number, Decimal>> {};

/// A label that is no expression, such as `region=north`. It stands for that text.
struct LabelText {
  using rule_t = LabelText;
  using subs_t = empty_list;

  template <typename Input>
  static bool match(Input& input) {
    const std::size_t length = label_length({input.current(), input.size()});
    input.bump_in_this_line(length);
    return length > 0;
  }
};

// ---- Brackets

struct Disjunction;
struct Value : Expect<Expected::value, Disjunction> {};

template <char Open, typename Inside, char Close, Expected AfterInside>
using Brackets = seq<Build<&TreeBuilder::open_bracket, one<Open>>,
                     Nested<Space, Inside, Space, Expect<AfterInside, one<Close>>>>;

template <typename Item>
using Commas = list<Item, seq<Space, one<','>, Space>>;
template <typename Inside>
using RoundList = Brackets<'(', Inside, ')', Expected::comma_or_closing_bracket>;
template <typename Inside>
using SquareList = Brackets<'[', Inside, ']', Expected::comma_or_closing_bracket>;

struct Formula;
struct Equals : seq<one<'='>, not_at<one<'='>>> {};
struct NamedArgument : Build<&TreeBuilder::label_argument, at<Identifier, Space, Equals>,
                             Identifier, Space, Equals, Space, Value> {};
struct Arguments : Build<&TreeBuilder::make_call,
                         RoundList<sor<at<one<')'>>, Commas<sor<NamedArgument, Formula, Value>>>>> {
};
struct Subscript : sor<Build<&TreeBuilder::push_label, LabelText>, Value> {};
struct Indices : Build<&TreeBuilder::make_index, SquareList<Commas<Subscript>>> {};
struct Array : Build<&TreeBuilder::make_array, SquareList<Commas<Value>>> {};
struct Group
    : Build<&TreeBuilder::make_group, Brackets<'(', Value, ')', Expected::closing_bracket>> {};

// ---- Operators, tightest first

template <typename Sign, typename Operand>
using Infix = Build<&TreeBuilder::make_infix, Gap, Word<Sign>, Operand>;
template <typename Operand>
using Then = seq<Space, Expect<Expected::value, Operand>>;
template <typename Sign, typename Operand>
using Chain = seq<Operand, star<Infix<Sign, Then<Operand>>>>;
template <typename Sign, typename Operand>
using Prefix = Build<&TreeBuilder::make_prefix, Word<Sign>, Nested<Then<Operand>>>;

// `**`, `//` and `<>` are left whole, so that the message can name them.
struct TimesOrOver : seq<not_at<sor<two<'*'>, two<'/'>>>, one<'*', '/'>> {};
struct Relation
    : sor<seq<one<'=', '!', '<', '>'>, one<'='>>, seq<not_at<string<'<', '>'>>, one<'<', '>'>>> {};

struct Signed;
struct Primary : sor<Number, Text, Group, Array, seq<Identifier, opt<Gap, Arguments>>> {};
struct Element : seq<Primary, star<Gap, Indices>> {};
struct Power : seq<Element, opt<Infix<one<'^'>, Nested<Then<Signed>>>>> {};
struct Signed : sor<Prefix<one<'-', '+'>, Signed>, Power> {};
struct Product : Chain<TimesOrOver, Signed> {};
struct Sum : Chain<one<'+', '-'>, Product> {};
struct Comparison : seq<Sum, opt<Infix<Relation, Then<Sum>>,
                                 opt<Gap, Refuse<Expected::end_of_comparison, Relation>>>> {};
struct Negation : sor<Prefix<Not, Negation>, Comparison> {};
struct Conjunction : Chain<And, Negation> {};
struct Disjunction : Chain<Or, Conjunction> {};

// ---- R's formulas, which stand only as arguments

struct FormulaSum;
struct FormulaGroup
    : Build<&TreeBuilder::make_group,
            Brackets<'(', Expect<Expected::value, FormulaSum>, ')', Expected::closing_bracket>> {};
struct FormulaVariable : sor<FormulaGroup, Element> {};
struct FormulaPower : seq<FormulaVariable, opt<Infix<one<'^'>, Nested<Then<Element>>>>> {};
struct FormulaInteraction : Chain<one<':'>, FormulaPower> {};
struct FormulaProduct : Chain<TimesOrOver, FormulaInteraction> {};
struct FormulaSum : Chain<one<'+', '-'>, sor<Prefix<one<'-'>, FormulaProduct>, FormulaProduct>> {};
struct Formula : Prefix<one<'~'>, FormulaSum> {};

// ---- Statements

struct Slopes
    : seq<at<string<'s', 'l', 'o', 'p', 'e', 's'>, Gap, one<'('>>, Identifier, Gap, Arguments> {};
struct OneTarget : sor<Slopes, seq<Expect<Expected::target, Identifier>, opt<Gap, Indices>>> {};
struct SeveralTargets : Build<&TreeBuilder::end_targets, RoundList<Commas<OneTarget>>> {};
struct LeftSide
    : sor<seq<SeveralTargets, Gap, Expect<Expected::tilde, Word<one<'~'>>>>,
          seq<OneTarget, Gap, Expect<Expected::tilde_or_equals, Word<sor<one<'~'>, Equals>>>>> {};
struct OneStatement : Build<&TreeBuilder::make_statement, LeftSide, Space, Value> {};
struct StatementEnd : Expect<Expected::end_of_statement, sor<LineEnd, one<';'>, eof>> {};
struct Breaks : list<Space, one<';'>> {};

struct EmptyShape : Build<&TreeBuilder::push_implied_one, at<one<']'>>> {};
struct Shape : Build<&TreeBuilder::make_index, SquareList<sor<EmptyShape, Commas<Subscript>>>> {};

// ---- What each parsing function reads

struct WholeExpression : seq<Space, Value, Space, Expect<Expected::end_of_expression, eof>> {};
struct WholeStatements : seq<Breaks, until<eof, OneStatement, Gap, StatementEnd, Breaks>> {};
struct WholeTarget : seq<Space, Expect<Expected::target, Identifier>, Space, opt<Shape, Space>,
                         Expect<Expected::end_of_target, eof>> {};

}  // namespace thetahat::language::grammar
