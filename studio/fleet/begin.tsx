// What a server with no templates shows.
import { Link } from "wouter";
import { ENDPOINT } from "../api/client.ts";

const TABLE = `CREATE TABLE meter (
  kwh  DOUBLE UNIT 'kWh',
  cost DOUBLE DERIVED AS 'kwh * 0.25' DEPENDS ON (kwh FROM kwh)
);`;

const IMPORT = `npx headrace import readings.csv --url ${ENDPOINT} \\
  --template meter --component-column meter --time-column time --stream kwh=kwh`;

export const Begin = () => (
  <section className="card begin">
    <title>Begin · Headrace</title>
    <h1>This server is empty</h1>
    <h2>1. Define a template</h2>
    <p>A template declares the streams that each of its components has, and the formulas that derive some of them.</p>
    <pre>{TABLE}</pre>
    <div className="row">
      <Link href="/edit" className="button primary">
        Open the editor
      </Link>
    </div>
    <h2>2. Write samples</h2>
    <p>
      The first write to a component creates it. Import a file, or call <code>samplesWrite</code> in{" "}
      <a href="/graphql">the API</a>.
    </p>
    <pre>{IMPORT}</pre>
    <h2>Or look around first</h2>
    <p>The demo starts a server of its own, with a year of made-up meters and bills.</p>
    <pre>npx headrace demo</pre>
  </section>
);
