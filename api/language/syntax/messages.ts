// What a syntax error says.
import {
  EOF,
  type IParserErrorMessageProvider,
  type IRecognitionException,
  type IToken,
  type TokenType,
  tokenLabel,
} from "chevrotain";
import { Semicolon } from "../lexer.ts";
import { alternatives, didYouMean, Mistake } from "../mistakes.ts";
import { KEYWORDS, keyword } from "./keywords.ts";

const JOIN_MESSAGE =
  "Resolution SQL has no JOIN; nest one SELECT for each hop: SELECT regionId, 'limit' FROM facility " +
  "WHERE _component_uid = (SELECT facilityId FROM room WHERE _component_uid = @_component_uid)";

function expectedButFound(expected: TokenType[], found: IToken | undefined): string {
  const labels = [...new Set(expected.map(tokenLabel))];
  if (!found || found.tokenType === EOF) return `expected ${alternatives(labels)}, but the statement ends`;
  const suggestion = didYouMean(
    found.image,
    labels.filter((label) => KEYWORDS.has(label)),
  );
  return `expected ${alternatives(labels)}, but found \`${found.image}\`${suggestion}`;
}

const firstTokens = (paths: TokenType[][]): TokenType[] => paths.flatMap((path) => path.slice(0, 1));

export const errorMessageProvider: IParserErrorMessageProvider = {
  buildMismatchTokenMessage: ({ expected, actual }) => expectedButFound([expected], actual),
  buildNotAllInputParsedMessage: ({ firstRedundant }) => expectedButFound([Semicolon], firstRedundant),
  buildNoViableAltMessage: ({ expectedPathsPerAlt, actual }) =>
    expectedButFound(firstTokens(expectedPathsPerAlt.flat()), actual[0]),
  buildEarlyExitMessage: ({ expectedIterationPaths, actual }) =>
    expectedButFound(firstTokens(expectedIterationPaths), actual[0]),
};

export const endOf = (token: IToken): number => token.startOffset + token.image.length;

export function syntaxMistake({ message, token, context }: IRecognitionException, tokens: IToken[]): Mistake {
  if (token.tokenType === EOF) return new Mistake(message, Math.max(0, ...tokens.slice(-1).map(endOf)));
  if (context.ruleStack.includes("select")) {
    // A join's aliases trip the grammar before it gets to the JOIN.
    const join = tokens.slice(tokens.indexOf(token)).find(({ tokenType }) => tokenType === keyword("JOIN"));
    if (join) return new Mistake(JOIN_MESSAGE, join.startOffset);
  }
  return new Mistake(message, token.startOffset);
}
