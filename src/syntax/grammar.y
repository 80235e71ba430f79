// The grammar of Pig Latin, for Lemon. The actions are described in tree.h.

%name Grammar
%token_prefix TK_
%token_type {Token *}
%default_type {AstNode *}
%extra_context {Parser *p}
%start_symbol start

%include {
#include "syntax/query.h"

#include <assert.h>

#define Grammar_ENGINEALWAYSONSTACK 1
#define YYNOERRORRECOVERY 1
}

// Room for SYNTAX_MAX_DEPTH levels of the longest rule.
%stack_size 8000
%stack_overflow { refuse_depth(p, p->at->span); }

// Tokens that no rule takes: each is a mistake that has a message of its own.
%token OTHER UNCLOSED DOUBLE_QUOTED DIRECTIVE MAPREDUCE.

// The keywords that Pig Latin does not reserve.
%fallback NAME CUBE ELSE END IN RANK THEN WHEN.

%right QUESTION COLON.
%left OR.
%left AND.
%right NOT.
%nonassoc EQ NE LT LE GT GE MATCHES IS IN.
%left PLUS MINUS.
%left STAR SLASH PERCENT.
%right UNARY.

%token_class number INT|LONG|FLOAT|DOUBLE|BIGINTEGER|BIGDECIMAL.

start ::= script.

script ::= .
script ::= script SEMICOLON.
script ::= script element(S) SEMICOLON(E). { element_finish(p, S, E); }

//////////////////////////////// Macros and IMPORT ////////////////////////////////

%type element {Element *}
element(A) ::= statement(S). { A = element_statement(p, S); }
element(A) ::= IMPORT string(P). { A = element_new(p, ELEMENT_IMPORT, P, NULL, NULL); }
element(A) ::= DEFINE name(N) LP names_or_none(P) RP RETURNS results(R) MACRO_BODY(B). {
    A = element_new(p, ELEMENT_MACRO, N, P, R);
    A->body = B;
}
element(A) ::= name(N) LP macro_arguments(X) RP. { A = element_new(p, ELEMENT_CALL, N, X, NULL); }
element(A) ::= targets(T) ASSIGN name(N) LP macro_arguments(X) RP. {
    A = element_new(p, ELEMENT_CALL, N, X, T);
}
element(A) ::= alias(T) ASSIGN name(N) LP macro_arguments(X) RP. {
    A = element_new(p, ELEMENT_CALL, N, X, node_list(p, T));
}

targets(A) ::= alias(X) COMMA name(Y). { A = node_add(p, node_list(p, X), Y); }
targets(A) ::= targets(A) COMMA name(X). { node_add(p, A, X); }

results(A) ::= VOID. { A = NULL; }
results(A) ::= names(A).

names_or_none(A) ::= . { A = NULL; }
names_or_none(A) ::= names(A).
names(A) ::= name(X). { A = node_list(p, X); }
names(A) ::= names(A) COMMA name(X). { node_add(p, A, X); }

macro_arguments(A) ::= . { A = NULL; }
macro_arguments(A) ::= macro_argument_list(A).
macro_argument_list(A) ::= macro_argument(X). { A = node_list(p, X); }
macro_argument_list(A) ::= macro_argument_list(A) COMMA macro_argument(X). { node_add(p, A, X); }
macro_argument(A) ::= NAME|GROUP|AT|POSITION|STRING|BOOLEAN(T). { A = node_macro_argument(p, T); }
macro_argument(A) ::= number(T). { A = node_macro_argument(p, T); }
macro_argument(A) ::= MINUS(M) number(T). { A = node_signed(p, M, node_macro_argument(p, T)); }

name(A) ::= NAME(T). { A = node_word(p, AST_NAME, T); }
string(A) ::= STRING(T). { A = node_string(p, T); }

// Where RANK and CUBE could also start an operation, they do not fall back by themselves.
alias(A) ::= name(A).
alias(A) ::= RANK(T). { A = node_word(p, AST_NAME, T); }
alias(A) ::= CUBE(T). { A = node_word(p, AST_NAME, T); }

//////////////////////////////// Statements ////////////////////////////////

%type statement {Statement *}
statement(A) ::= action(A).
statement(A) ::= ARROW action(S). { A = S; }
statement(A) ::= alias(N) ASSIGN action(S). { A = S; A->alias = N; }
statement(A) ::= alias(N) ASSIGN renamed(X). {
    A = statement_new(p, STATEMENT_ALIAS, input_named(p, X));
    A->alias = N;
}
statement(A) ::= SPLIT input(I) INTO branches(B). { A = statement_split(p, I, B); }
statement(A) ::= ASSERT input(I) BY expression(C) message(M). {
    A = statement_with(p, STATEMENT_ASSERT, I, C);
    A->text = M;
}
statement(A) ::= DEFINE name(N) function(F). {
    A = statement_new(p, STATEMENT_DEFINE, NULL);
    A->alias = N;
    A->function = F;
}
statement(A) ::= DEFINE name(N) BACK_QUOTED(C) clauses(L). {
    A = statement_listing(p, STATEMENT_DEFINE, NULL, L);
    A->alias = N;
    A->text = node_string(p, C);
}
statement(A) ::= REGISTER(T) words(W). { A = statement_register(p, T, W); }
statement(A) ::= COMMAND(T) words(W). { A = statement_command(p, T, W); }
statement(A) ::= COMMAND(T) command_input(I) words(W). {
    A = statement_add_input(p, statement_command(p, T, node_list(p, NULL)), I);
    A->list = node_items(W);
}

%type command_input {StatementInput *}
command_input(A) ::= input(A).
command_input(A) ::= string(P). {
    A = GUARDED_NEW(p->arena, StatementInput);
    A->statement = statement_new(p, STATEMENT_LOAD, NULL);
    A->span = A->statement->span = P->span;
    A->statement->text = P;
    A->statement->bare_path = true;
}

renamed(A) ::= alias(A).
renamed(A) ::= AT(T). { A = node_word(p, AST_NAME, T); }

words(A) ::= . { A = node_list(p, NULL); }
words(A) ::= words(A) WORD(T). { node_add(p, A, node_string(p, T)); }

message(A) ::= . { A = NULL; }
message(A) ::= COMMA string(M). { A = M; }

branches(A) ::= branch(X). { A = node_list(p, X); }
branches(A) ::= branches(A) COMMA branch(X). { node_add(p, A, X); }
branch(A) ::= NAME(N) IF expression(C). { A = node_named(p, AST_BRANCH, N, C); }
branch(A) ::= NAME(N) OTHERWISE. { A = node_word(p, AST_OTHERWISE, N); }
branch(A) ::= NAME(N) OTHERWISE ALL. { A = node_word(p, AST_OTHERWISE_ALL, N); }

%type action {Statement *}
action(A) ::= relation(A).
action(A) ::= LP relation(S) RP. { A = S; }
action(A) ::= STORE input(I) INTO string(P) using(F) parallel(N). {
    A = statement_new(p, STATEMENT_STORE, I);
    A->text = P;
    A->function = F;
    A->parallel = N;
}

%type relation {Statement *}
relation(A) ::= operation(A) parallel(N). { A->parallel = N; }
relation(A) ::= shuffle(A) partition(F) parallel(N). { A->partitioner = F; A->parallel = N; }

parallel(A) ::= . { A = NULL; }
parallel(A) ::= PARALLEL INT(T). { A = node_constant(p, T); }
partition(A) ::= . { A = NULL; }
partition(A) ::= PARTITION BY function_name(N). { A = node_call(p, N, NULL, NULL); }

%type input {StatementInput *}
input(A) ::= NAME|AT(T). { A = input_named(p, node_word(p, AST_NAME, T)); }
input(A) ::= LP(L) relation(S) RP(R). { A = input_inline(p, L, S, R); }
input(A) ::= query(A).

%type operation {Statement *}
operation(A) ::= LOAD string(P) using(F) as(S). {
    A = statement_new(p, STATEMENT_LOAD, NULL);
    A->text = P;
    A->function = F;
    A->schema = S;
}
operation(A) ::= STREAM input(I) THROUGH stream_command(C) as(S). {
    A = statement_new(p, STATEMENT_STREAM, I);
    A->text = C;
    A->schema = S;
}
operation(A) ::= FILTER input(I) BY expression(C). { A = statement_with(p, STATEMENT_FILTER, I, C); }
operation(A) ::= LIMIT input(I) expression(N). { A = statement_with(p, STATEMENT_LIMIT, I, N); }
operation(A) ::= SAMPLE input(I) expression(N). { A = statement_with(p, STATEMENT_SAMPLE, I, N); }
operation(A) ::= ORDER input(I) BY sort_keys(K) using(F). {
    A = statement_listing(p, STATEMENT_ORDER, I, K);
    A->function = F;
}
operation(A) ::= RANK input(I). { A = statement_new(p, STATEMENT_RANK, I); }
operation(A) ::= RANK input(I) BY sort_keys(K) dense(D). {
    A = statement_listing(p, STATEMENT_RANK, I, K);
    A->dense = D;
}
operation(A) ::= CUBE input(I) BY cubes(C). { A = statement_listing(p, STATEMENT_CUBE, I, C); }
operation(A) ::= union(A).
operation(A) ::= FOREACH input(I) generate(G). { A = statement_listing(p, STATEMENT_FOREACH, I, G); }
operation(A) ::= block(A) generate(G) semicolons RBRACE. { A->list = node_items(G); }

%type dense {bool}
dense(A) ::= . { A = false; }
dense(A) ::= DENSE. { A = true; }

cubes(A) ::= cube(X). { A = node_list(p, X); }
cubes(A) ::= cubes(A) COMMA cube(X). { node_add(p, A, X); }
cube(A) ::= CUBE(L) LP items(X) RP(R). { A = node_brackets(p, AST_CUBE, L, X, R); }
cube(A) ::= ROLLUP(L) LP items(X) RP(R). { A = node_brackets(p, AST_ROLLUP, L, X, R); }

%type union {Statement *}
union(A) ::= UNION input(I). { A = statement_new(p, STATEMENT_UNION, I); }
union(A) ::= UNION ONSCHEMA input(I). { A = statement_new(p, STATEMENT_UNION, I); A->on_schema = true; }
union(A) ::= union(A) COMMA input(I). { statement_add_input(p, A, I); }

sort_keys(A) ::= sort_key(X). { A = node_list(p, X); }
sort_keys(A) ::= sort_keys(A) COMMA sort_key(X). { node_add(p, A, X); }
sort_key(A) ::= item(A).
sort_key(A) ::= item(A) ASC.
sort_key(A) ::= item(X) DESC. { A = node_wrap(p, AST_DESCENDING, X); }
sort_key(A) ::= LP column(X) ASC RP. { A = X; }
sort_key(A) ::= LP column(X) DESC RP. { A = node_wrap(p, AST_DESCENDING, X); }

// The operations that may name a partitioner.
%type shuffle {Statement *}
shuffle(A) ::= DISTINCT input(I). { A = statement_new(p, STATEMENT_DISTINCT, I); }
shuffle(A) ::= cross(A).
shuffle(A) ::= group(A) hint(H). { A->text = H; }
shuffle(A) ::= join(A) hint(H). { A->text = H; }

hint(A) ::= . { A = NULL; }
hint(A) ::= USING string(H). { A = H; }

%type cross {Statement *}
cross(A) ::= CROSS input(I). { A = statement_new(p, STATEMENT_CROSS, I); }
cross(A) ::= cross(A) COMMA input(I). { statement_add_input(p, A, I); }

%type group {Statement *}
group(A) ::= GROUP|COGROUP group_input(I). { A = statement_new(p, STATEMENT_GROUP, I); }
group(A) ::= group(A) COMMA group_input(I). { statement_add_input(p, A, I); }

%type group_input {StatementInput *}
group_input(A) ::= grouped(A).
group_input(A) ::= grouped(A) OUTER.
group_input(A) ::= grouped(A) INNER. { A->inner = true; }

%type grouped {StatementInput *}
grouped(A) ::= keyed(A).
grouped(A) ::= input(A) ALL.

%type keyed {StatementInput *}
keyed(A) ::= input(A) BY item(K). { input_keyed(p, A, K); }

%type join {Statement *}
join(A) ::= JOIN keyed(L) side(S) COMMA keyed(R). {
    A = statement_add_input(p, statement_new(p, STATEMENT_JOIN, L), R);
    A->join = S;
}
join(A) ::= join(A) COMMA keyed(I). { statement_add_input(p, A, I); }

%type side {JoinSide}
side(A) ::= . { A = JOIN_SIDE_NONE; }
side(A) ::= LEFT outer. { A = JOIN_SIDE_LEFT; }
side(A) ::= RIGHT outer. { A = JOIN_SIDE_RIGHT; }
side(A) ::= FULL outer. { A = JOIN_SIDE_FULL; }
outer ::= .
outer ::= OUTER.

//////////////////////////////// FOREACH ////////////////////////////////

generate(A) ::= GENERATE output(X). { A = node_list(p, X); }
generate(A) ::= generate(A) COMMA output(X). { node_add(p, A, X); }
output(A) ::= generated(X) as(S). { A = S ? node_pair(p, AST_AS, X, S) : X; }
generated(A) ::= item(A).
generated(A) ::= FLATTEN(L) LP expression(X) RP(R). {
    A = node_between(node_wrap(p, AST_FLATTEN, X), L, R);
}

semicolons ::= .
semicolons ::= semicolons SEMICOLON.

%type block {Statement *}
block(A) ::= FOREACH input(I) LBRACE. { A = statement_new(p, STATEMENT_FOREACH, I); }
block(A) ::= block(A) NAME(N) ASSIGN nested(S) SEMICOLON(E). { statement_add_nested(p, A, N, S, E); }
block(A) ::= block(A) SEMICOLON.

%type nested {Statement *}
nested(A) ::= expression(X). { A = statement_with(p, STATEMENT_EXPRESSION, NULL, X); }
nested(A) ::= FILTER bag(I) BY expression(C). { A = statement_with(p, STATEMENT_FILTER, I, C); }
nested(A) ::= LIMIT bag(I) expression(N). { A = statement_with(p, STATEMENT_LIMIT, I, N); }
nested(A) ::= DISTINCT bag(I). { A = statement_new(p, STATEMENT_DISTINCT, I); }
nested(A) ::= FOREACH bag(I) generate(G). { A = statement_listing(p, STATEMENT_FOREACH, I, G); }
nested(A) ::= ORDER bag(I) BY sort_keys(K) using(F). {
    A = statement_listing(p, STATEMENT_ORDER, I, K);
    A->function = F;
}
nested(A) ::= nested_cross(A).

%type nested_cross {Statement *}
nested_cross(A) ::= CROSS bag(I). { A = statement_new(p, STATEMENT_CROSS, I); }
nested_cross(A) ::= nested_cross(A) COMMA bag(I). { statement_add_input(p, A, I); }

%type bag {StatementInput *}
bag(A) ::= path(X). { A = input_named(p, X); }
bag(A) ::= LP path(X) RP. { A = input_named(p, X); }
path(A) ::= column(A).
path(A) ::= path(X) DOT members(M). { A = node_project(p, X, M); }

//////////////////////////////// Functions and commands ////////////////////////////////

using(A) ::= . { A = NULL; }
using(A) ::= USING function(F). { A = F; }

function(A) ::= function_name(N). { A = node_call(p, N, NULL, NULL); }
function(A) ::= function_name(N) LP strings_or_none(X) RP(R). { A = node_call(p, N, X, R); }
function_name(A) ::= name(A).
function_name(A) ::= function_name(X) DOT name(N). { A = node_pair(p, AST_PROJECT, X, N); }

strings_or_none(A) ::= . { A = NULL; }
strings_or_none(A) ::= strings(A).
strings(A) ::= string(X). { A = node_list(p, X); }
strings(A) ::= strings(A) COMMA string(X). { node_add(p, A, X); }

stream_command(A) ::= name(A).
stream_command(A) ::= BACK_QUOTED(T). { A = node_string(p, T); }

clauses(A) ::= . { A = node_list(p, NULL); }
clauses(A) ::= clauses(A) clause(X). { node_add(p, A, X); }
clause(A) ::= SHIP|CACHE(T) LP strings_or_none(X) RP. { A = node_clause(p, T, X); }
clause(A) ::= INPUT|OUTPUT(T) LP channels(X) RP. { A = node_clause(p, T, X); }
clause(A) ::= STDERR(T) LP strings_or_none(X) RP. { A = node_clause(p, T, X); }
clause(A) ::= STDERR(T) LP strings(X) LIMIT INT RP. { A = node_clause(p, T, X); }

channels(A) ::= channel(X). { A = node_list(p, X); }
channels(A) ::= channels(A) COMMA channel(X). { node_add(p, A, X); }
channel(A) ::= string(X) using(F). { A = node_pair(p, AST_CHANNEL, X, F); }
channel(A) ::= STDIN|STDOUT(T) using(F). {
    A = node_pair(p, AST_CHANNEL, node_keyword(p, AST_NAME, T), F);
}

//////////////////////////////// Schemas ////////////////////////////////

as(A) ::= . { A = NULL; }
as(A) ::= AS plain_field(F). { A = node_wrap(p, AST_TUPLE_TYPE, F); }
as(A) ::= AS tuple_brackets(T). { A = T; }

fields_or_none(A) ::= . { A = NULL; }
fields_or_none(A) ::= fields(A).
fields(A) ::= field(X). { A = node_list(p, X); }
fields(A) ::= fields(A) COMMA field(X). { node_add(p, A, X); }

field(A) ::= plain_field(A).
field(A) ::= bracket_type(T). { A = node_wrap(p, AST_FIELD, T); }
plain_field(A) ::= NAME|GROUP(N). { A = node_word(p, AST_FIELD, N); }
plain_field(A) ::= NAME|GROUP(N) COLON type(T). { A = node_named(p, AST_FIELD, N, T); }
plain_field(A) ::= word_type(T). { A = node_wrap(p, AST_FIELD, T); }

type(A) ::= word_type(A).
type(A) ::= bracket_type(A).

word_type(A) ::= TYPE(T). { A = node_keyword(p, AST_SIMPLE_TYPE, T); }
word_type(A) ::= TUPLE tuple_brackets(T). { A = T; }
word_type(A) ::= BAG bag_brackets(T). { A = T; }
word_type(A) ::= MAP map_brackets(T). { A = T; }

bracket_type(A) ::= tuple_brackets(A).
bracket_type(A) ::= bag_brackets(A).
bracket_type(A) ::= map_brackets(A).

tuple_brackets(A) ::= LP(L) fields_or_none(F) RP(R). { A = node_brackets(p, AST_TUPLE_TYPE, L, F, R); }

bag_brackets(A) ::= LBRACE(L) bag_inside(T) RBRACE(R). { A = node_between(T, L, R); }
bag_inside(A) ::= . { A = node_new(p, AST_BAG_TYPE, NOWHERE); }
bag_inside(A) ::= NULL COLON. { A = node_new(p, AST_BAG_TYPE, NOWHERE); }
bag_inside(A) ::= tuple_type(T). { A = node_wrap(p, AST_BAG_TYPE, T); }
bag_inside(A) ::= NULL COLON tuple_type(T). { A = node_wrap(p, AST_BAG_TYPE, T); }
bag_inside(A) ::= NAME|GROUP(N) COLON tuple_type(T). { A = node_named(p, AST_BAG_TYPE, N, T); }
tuple_type(A) ::= tuple_brackets(A).
tuple_type(A) ::= TUPLE tuple_brackets(T). { A = T; }

map_brackets(A) ::= LBRACKET(L) map_inside(T) RBRACKET(R). { A = node_between(T, L, R); }
map_inside(A) ::= . { A = node_new(p, AST_MAP_TYPE, NOWHERE); }
map_inside(A) ::= type(T). { A = node_wrap(p, AST_MAP_TYPE, T); }
map_inside(A) ::= NAME(N) COLON type(T). { A = node_named(p, AST_MAP_TYPE, N, T); }

//////////////////////////////// Queries ////////////////////////////////

action(A) ::= query(Q). { A = Q->statement; }
statement(A) ::= RUN_QUERY(L) predicate(S) query_body(Q) RP(R). {
    A = statement_sink(p, S, input_query(p, L, Q, R));
}
statement(A) ::= RUN_RELATION predicate(S) query(Q) RP. { A = statement_sink(p, S, Q); }
statement(A) ::= RUN_RELATION predicate(S) SYMBOL(T) RP. {
    A = statement_sink(p, S, input_named(p, node_word(p, AST_NAME, T)));
}

%type query {StatementInput *}
query(A) ::= QUERY(L) query_body(Q) RP(R). { A = input_query(p, L, Q, R); }

%type query_body {Statement *}
query_body(A) ::= vector(V) predicates(L). { A = statement_query(p, V, L); }

predicates(A) ::= . { A = node_list(p, NULL); }
predicates(A) ::= predicates(A) predicate(X). { node_add(p, A, X); }
predicate(A) ::= LP SYMBOL(N) terms(I) RP(R). { A = node_predicate(p, N, I, NULL, R); }
predicate(A) ::= LP SYMBOL(N) terms(I) YIELDS terms(O) RP(R). { A = node_predicate(p, N, I, O, R); }

vector(A) ::= LBRACKET(L) terms(T) RBRACKET(R). { A = node_brackets(p, AST_VECTOR, L, T, R); }
terms(A) ::= . { A = node_list(p, NULL); }
terms(A) ::= terms(A) SYMBOL(T). { node_add(p, A, node_term(p, T)); }
terms(A) ::= terms(A) string(X). { node_add(p, A, X); }
terms(A) ::= terms(A) vector(X). { node_add(p, A, X); }

//////////////////////////////// Expressions ////////////////////////////////

items_or_none(A) ::= . { A = node_list(p, NULL); }
items_or_none(A) ::= items(A).
items(A) ::= item(X). { A = node_list(p, X); }
items(A) ::= items(A) COMMA item(X). { node_add(p, A, X); }

item(A) ::= expression(A).
item(A) ::= STAR(T). { A = node_word(p, AST_STAR, T); }
item(A) ::= column(X) DOTS(T) column(Y). { A = node_range(p, X, T, Y); }
item(A) ::= column(X) DOTS(T). { A = node_range(p, X, T, NULL); }
item(A) ::= DOTS(T) column(Y). { A = node_range(p, NULL, T, Y); }

column(A) ::= NAME|GROUP(T). { A = node_word(p, AST_NAME, T); }
column(A) ::= POSITION(T). { A = node_position(p, T); }

expression(A) ::= expression(C) QUESTION(T) expression(X) COLON expression(Y). {
    A = node_add(p, node_infix(p, AST_BINCOND, C, T, X), Y);
}
expression(A) ::= expression(X) OR(T) expression(Y). { A = node_infix(p, AST_OR, X, T, Y); }
expression(A) ::= expression(X) AND(T) expression(Y). { A = node_infix(p, AST_AND, X, T, Y); }
expression(A) ::= NOT(T) expression(X). { A = node_prefix(p, AST_NOT, T, X); }
expression(A) ::= expression(X) EQ(T) expression(Y). { A = node_infix(p, AST_EQUAL, X, T, Y); }
expression(A) ::= expression(X) NE(T) expression(Y). { A = node_infix(p, AST_NOT_EQUAL, X, T, Y); }
expression(A) ::= expression(X) LT(T) expression(Y). { A = node_infix(p, AST_LESS, X, T, Y); }
expression(A) ::= expression(X) LE(T) expression(Y). { A = node_infix(p, AST_LESS_EQUAL, X, T, Y); }
expression(A) ::= expression(X) GT(T) expression(Y). { A = node_infix(p, AST_GREATER, X, T, Y); }
expression(A) ::= expression(X) GE(T) expression(Y). { A = node_infix(p, AST_GREATER_EQUAL, X, T, Y); }
expression(A) ::= expression(X) MATCHES(T) expression(Y). { A = node_infix(p, AST_MATCHES, X, T, Y); }
expression(A) ::= expression(X) NOT(N) MATCHES(T) expression(Y). [MATCHES] {
    A = node_postfix(p, AST_NOT, node_infix(p, AST_MATCHES, X, T, Y), N, N);
}
expression(A) ::= expression(X) IS(T) NULL(R). { A = node_postfix(p, AST_IS_NULL, X, T, R); }
expression(A) ::= expression(X) IS(T) NOT(N) NULL(R). {
    A = node_postfix(p, AST_NOT, node_postfix(p, AST_IS_NULL, X, T, R), N, R);
}
expression(A) ::= expression(X) IN(T) LP expressions(L) RP(R). {
    A = node_append(p, node_postfix(p, AST_IN, X, T, R), L);
}
expression(A) ::= expression(X) NOT(N) IN(T) LP expressions(L) RP(R). {
    A = node_postfix(p, AST_NOT, node_append(p, node_postfix(p, AST_IN, X, T, R), L), N, R);
}
expression(A) ::= expression(X) PLUS(T) expression(Y). { A = node_infix(p, AST_ADD, X, T, Y); }
expression(A) ::= expression(X) MINUS(T) expression(Y). { A = node_infix(p, AST_SUBTRACT, X, T, Y); }
expression(A) ::= expression(X) STAR(T) expression(Y). { A = node_infix(p, AST_MULTIPLY, X, T, Y); }
expression(A) ::= expression(X) SLASH(T) expression(Y). { A = node_infix(p, AST_DIVIDE, X, T, Y); }
expression(A) ::= expression(X) PERCENT(T) expression(Y). { A = node_infix(p, AST_MODULO, X, T, Y); }
expression(A) ::= MINUS(T) expression(X). [UNARY] { A = node_negate(p, T, X); }
expression(A) ::= LP(L) word_type(T) RP expression(X). [UNARY] {
    A = node_add(p, node_prefix(p, AST_CAST, L, T), X);
}
expression(A) ::= number(T). { A = node_constant(p, T); }
expression(A) ::= NULL|BOOLEAN(T). { A = node_constant(p, T); }
expression(A) ::= string(A).
expression(A) ::= operand(A).

expressions(A) ::= expression(X). { A = node_list(p, X); }
expressions(A) ::= expressions(A) COMMA expression(X). { node_add(p, A, X); }

// What can be projected. A scalar constant cannot, which keeps ['k'#'v'] from being a lookup.
operand(A) ::= column(A).
operand(A) ::= operand(X) DOT members(M). { A = node_project(p, X, M); }
operand(A) ::= operand(X) HASH string(K). { A = node_pair(p, AST_LOOKUP, X, K); }
operand(A) ::= operand(X) HASH NULL(K). { A = node_pair(p, AST_LOOKUP, X, node_constant(p, K)); }
operand(A) ::= operand(F) LP items_or_none(X) RP(R). { A = node_call(p, F, X, R); }
operand(A) ::= INVOKE(I) AMPERSAND function_name(M) LP items_or_none(X) RP(R). {
    A = node_invoke(p, I, NULL, node_call(p, M, X, R));
}
operand(A) ::= INVOKE(I) LP expression(O) RP function_name(M) LP items_or_none(X) RP(R). {
    A = node_invoke(p, I, O, node_call(p, M, X, R));
}
operand(A) ::= LP(L) items_or_none(X) RP(R). { A = node_parentheses(p, L, X, R); }
operand(A) ::= LBRACE(L) items_or_none(X) RBRACE(R). { A = node_brackets(p, AST_BAG, L, X, R); }
operand(A) ::= LBRACKET(L) items(X) RBRACKET(R). { A = node_brackets(p, AST_MAP, L, X, R); }
operand(A) ::= LBRACKET(L) entries_or_none(X) RBRACKET(R). {
    A = node_brackets(p, AST_MAP_CONSTANT, L, X, R);
}
operand(A) ::= CASE(L) whens(W) else(E) END(R). { A = node_between(node_add(p, W, E), L, R); }

members(A) ::= column(X). { A = node_list(p, X); }
members(A) ::= LP(L) columns(X) RP(R). { A = node_between(X, L, R); }
columns(A) ::= column(X). { A = node_list(p, X); }
columns(A) ::= columns(A) COMMA column(X). { node_add(p, A, X); }

entries_or_none(A) ::= . { A = NULL; }
entries_or_none(A) ::= entries(A).
entries(A) ::= string(K) HASH expression(V). { A = node_add(p, node_list(p, K), V); }
entries(A) ::= entries(A) COMMA string(K) HASH expression(V). { node_add(p, node_add(p, A, K), V); }

whens(A) ::= WHEN(T) expression(C) THEN expression(X). {
    A = node_add(p, node_add(p, node_add(p, node_new(p, AST_CASE, T->span), NULL), C), X);
}
whens(A) ::= expression(S) WHEN expression(C) THEN expression(X). {
    A = node_add(p, node_pair(p, AST_CASE, S, C), X);
}
whens(A) ::= whens(A) WHEN expression(C) THEN expression(X). { node_add(p, node_add(p, A, C), X); }
else(A) ::= . { A = NULL; }
else(A) ::= ELSE expression(X). { A = X; }

%code {
bool grammar_run(Parser *p)
{
    yyParser engine;
    GrammarInit(&engine, p);
    p->engine = &engine;
    bool parsed = parser_feed_all(p);
    p->engine = NULL;
    return parsed;
}

void grammar_feed(Parser *p, int kind, Token *token)
{
    if (!error_failed(p->err))
        Grammar(p->engine, kind, token);
}

/* Plays the reductions that the token would cause, on a stack of its own laid over the engine's. */
bool grammar_accepts(const Parser *p, int kind)
{
    const yyStackEntry *top = ((const yyParser *)p->engine)->yytos;
    YYACTIONTYPE laid[8]; /* Only empty rules raise it, and few of those can follow one another. */
    size_t count = 0;
    for (YYACTIONTYPE state = top->stateno;; laid[count++] = state) {
        YYACTIONTYPE action = yy_find_shift_action((YYCODETYPE)kind, state);
        if (action < YY_MIN_REDUCE)
            return action != YY_ERROR_ACTION;
        size_t rule = action - YY_MIN_REDUCE;
        size_t popped = (size_t)-yyRuleInfoNRhs[rule];
        top -= popped - size_min(popped, count);
        count -= size_min(popped, count);
        state = yy_find_reduce_action(count ? laid[count - 1] : top->stateno, yyRuleInfoLhs[rule]);
        assert(count < COUNT_OF(laid));
    }
}
}
