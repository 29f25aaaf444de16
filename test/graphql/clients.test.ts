import { parse, validate } from "graphql";
import { expect, test } from "vitest";
import { schema } from "../../api/graphql/schema.ts";

// Programs outside this repository send these, so a change that refuses one breaks them.
const OPERATIONS = {
  read: `query ($ref: StreamRef!, $from: Instant, $to: Instant, $first: Int) {
    stream(ref: $ref) {
      all: samples { times }
      samples(from: $from, to: $to, first: $first) { ... on SamplePage { times values next } }
      derivation { ... on Derivation { state calculatedUpTo } }
    }
  }`,
  define: "mutation ($sql: String!) { ddlApply(sql: $sql) { ... on DdlResult { statements } } }",
  components: `mutation ($template: String!, $ids: [String!]!) {
    componentsCreate(template: $template, ids: $ids) { ...counted }
    componentsDelete(template: $template, ids: $ids) { ...counted }
  }
  fragment counted on ComponentsResult { count }`,
  write: `mutation ($series: [SeriesInput!]!, $ref: StreamRef!, $times: Times, $start: Instant, $values: Values!) {
    samplesWrite(series: $series) { ... on SamplesResult { count } }
    inline: samplesWrite(series: [
      { ref: $ref, times: $times, values: $values }
      { ref: $ref, start: $start, values: $values }
      { ref: { template: "meter", component: "m1", stream: "serial" }, values: $values }
    ]) { count }
  }`,
  delete:
    "mutation ($ref: StreamRef!, $from: Instant!, $to: Instant!) { samplesDelete(ref: $ref, from: $from, to: $to) { count } }",
  load: `mutation ($map: String!, $at: Instant!, $entries: JSON!) {
    referenceLoad(map: $map, effectiveAt: $at, entries: $entries) { ... on ReferenceResult { count } }
  }`,
  settle: `mutation ($timeoutMs: Int) {
    derivationsSettle { ... on SettleResult { settled } }
    limited: derivationsSettle(timeoutMs: $timeoutMs) { settled }
  }`,
  "subscribe to all": "subscription { derivationUpdates { ... on DerivationUpdate { from to } } }",
  "subscribe to some": `subscription ($template: String, $component: String, $stream: String) {
    derivationUpdates(template: $template, component: $component, stream: $stream) {
      from
      to
      stream { ... on Stream { derivation { state } samples { times values } } }
    }
  }`,
};

test.each(Object.entries(OPERATIONS))("the schema accepts what outside clients send: %s", (_, operation) => {
  expect(validate(schema, parse(operation)).map(({ message }) => message)).toEqual([]);
});
