// docs/limits.md lists each of these, and a test keeps the two alike.

/** Intervals or samples of one column that a step holds in memory. Larger jobs are paged. */
export const MAX_DERIVATION_INTVLS = 550_000;

/** Variables of one formula. */
export const MAX_VARIABLES = 15;

/** Brackets and calls inside each other, in a formula or in Resolution SQL. */
export const MAX_NESTING = 100;

/** Characters in one script of DDL, and in one formula. */
export const MAX_DDL_LENGTH = 2_000_000;
export const MAX_FORMULA_LENGTH = 100_000;

/** Changes and stale ranges that wait for the deriver. With more, writes are refused. */
export const MAX_BACKLOG = 20_000_000;

/** Threads that derive, unless a setting gives their number. With fewer cores, there is one for each. */
export const MAX_USUAL_WORKERS = 4;

/** Seconds for which such a thread may show no sign of life. It is then replaced. */
export const MAX_WORKER_SILENCE_S = 60;

/** Samples in one `samplesWrite` or `rowsWrite`. */
export const MAX_SAMPLES_PER_WRITE = 5_000_000;

/** Bytes of the stored chunks of one stream that one write reads in order to change them. */
export const MAX_REWRITTEN_BYTES = 256 * 1024 * 1024;

/** Samples in one page of a read. */
export const MAX_SAMPLES_PER_READ = 1_000_000;

/** Samples, and characters in their values, over all the reads of one request. */
export const MAX_SAMPLES_PER_REQUEST = 5_500_000;
export const MAX_TEXT_PER_REQUEST = 64_000_000;

/** Characters and tokens in the text of a GraphQL query. Its variables do not count. */
export const MAX_QUERY_LENGTH = 4_000_000;
export const MAX_QUERY_TOKENS = 100_000;

/** Fields inside each other, in a query. */
export const MAX_QUERY_DEPTH = 40;

/** Pairs of selections, in a query, that ask for the same field in the same place. */
export const MAX_QUERY_REPEATS = 50_000;

/** About the fields in a query's answer: see api/graphql/cost.ts. */
export const MAX_QUERY_COST = 500_000;

/** Errors that one answer lists. */
export const MAX_ERRORS = 1_000;

/** Characters of the queries that a server keeps parsed. */
export const QUERY_CACHE_LENGTH = 500_000;

/** Items in one page of a list. */
export const MAX_PAGE_SIZE = 1_000;

/** Bytes in a request's body. */
export const MAX_BODY_BYTES = 128 * 1024 * 1024;

/** Lists and objects, and items in them, in a body's JSON. Parsed, each takes many times the bytes that spell it. */
export const MAX_BODY_OBJECTS = 6_000_000;
export const MAX_BODY_ITEMS = 24_000_000;

/** Bytes in the bodies of all the requests under way, apart from the small ones. */
export const MAX_BODY_BYTES_AT_ONCE = 2 * MAX_BODY_BYTES;
export const SMALL_BODY_BYTES = 64 * 1024;

/** Of the heap: all requests under way, what small ones have beyond that, the text of a page of rows, and one value. */
export const MAX_REQUESTS_HEAP_PERCENT = 40;
export const RESERVED_HEAP_PERCENT = 10;
export const MAX_PAGE_HEAP_PERCENT = 12;
export const MAX_VALUE_HEAP_PERCENT = 1;

/** Of the heap, the moves of links that one write stores or replaces. */
export const MAX_MOVES_HEAP_PERCENT = 20;

/** Of the heap, the periods of links that one hop of a path crosses. */
export const MAX_PATH_HEAP_PERCENT = 30;

/** Bytes of heap that a small request takes at most. */
export const SMALL_REQUEST_BYTES = 2 * 1024 * 1024;

/** Milliseconds in which a client takes nothing of its answer before it counts as stalled, and what all such may hold. */
export const STALL_MS = 5_000;
export const MAX_STALLED_BYTES = 128 * 1024 * 1024;

/** Of the heap, the MQTT messages under way. With more, the server waits before it reads on. */
export const MAX_MQTT_HEAP_PERCENT = 10;

/** Bytes in an MQTT packet, after its length. */
export const MAX_MQTT_PACKET_BYTES = 4 * 1024 * 1024;

/** Characters in a component's id, which is an index key. */
export const MAX_ID_LENGTH = 255;

/** Times lie in the years 1 to 9999, which RFC 3339 can spell. */
export const MIN_TIME = Date.parse("0001-01-01T00:00:00Z");
export const MAX_TIME = Date.parse("9999-12-31T23:59:59.999Z");

/** A formula's steps times the rows that it evaluates at once. More rows are taken in slices. */
export const MAX_FORMULA_CELLS = 4_000_000;

/** UTF-16 code units in text that a formula computes. */
export const MAX_TEXT_LENGTH = 65_536;

/** UTF-16 code units in all the distinct texts that one page computes. With more, the page is cut shorter. */
export const MAX_PAGE_TEXT = 32_000_000;

/** Characters in a regular expression, a JSON path or a pattern for times. */
export const MAX_PATTERN_LENGTH = 1_000;

/** Instructions in a compiled regular expression. */
export const MAX_REGEX_SIZE = 5_000;

/** Over the searches of one replacement, the characters left to search times the expression's instructions. */
export const MAX_REGEX_WORK = 50_000_000;

/** Bytes, roughly, in one of the requests that an import is cut into. */
export const IMPORT_BATCH_BYTES = 16 * 1024 * 1024;

/** Encoded chunks that a server keeps in memory. */
export const CHUNK_CACHE_BYTES = 32 * 1024 * 1024;

/** Packs of heads that each thread keeps in memory. */
export const PACK_CACHE_BYTES = 32 * 1024 * 1024;

/** The components and links that a thread keeps in memory. The smaller of the two holds. */
export const GRAPH_CACHE_BYTES = 96 * 1024 * 1024;
export const GRAPH_CACHE_HEAP_PERCENT = 10;

/** Characters in the distinct texts of a chunk of several samples, and bytes in the tail that a head holds. */
export const CHUNK_TEXT_LENGTH = 256 * 1024;
export const TAIL_BYTES = 1024;

/** Characters in a folder's path, which is an index key. */
export const MAX_FOLDER_LENGTH = 500;

/** Entries of reference maps that a run keeps in memory. */
export const REFERENCE_CACHE_BYTES = 16 * 1024 * 1024;

/** Lists and objects inside each other, in a JSON value. */
export const MAX_JSON_DEPTH = 100;

/** Windows, or values, that an `OFFSET` goes back. */
export const MAX_OFFSET = 100_000;

/** Years in a cycle's interval, in a `MAX_AGE`, or in the windows that an `OFFSET` goes back. */
export const MAX_SPAN_YEARS = 100;

/** Rows that one job may store in one stream. */
export const MAX_DERIVED_ROWS = 100_000_000;

/** Windows that one request rolls up, over all its streams. */
export const MAX_WINDOWS_PER_REQUEST = 10 * MAX_DERIVATION_INTVLS;

/** Pixels that a stream is downsampled to. */
export const MAX_CHART_WIDTH = 10_000;

/** Subscriptions that one server has open. */
export const MAX_SUBSCRIPTIONS = 10_000;

/** Updates that a server remembers for clients that reconnect, or holds for the other servers. */
export const MAX_LOGGED_UPDATES = 100_000;

/** Updates that wait for one subscriber before those of each stream are merged. */
export const MAX_UNMERGED_UPDATES = 64;

/** Streams whose updates wait for one subscriber. With more, it must refetch. */
export const MAX_WAITING_UPDATES = 20_000;

/** Bytes in a message from a WebSocket client. */
export const MAX_SOCKET_MESSAGE_BYTES = 1024 * 1024;

/** Rows in one page of `drillInto`, or over all the components of a `preview`. */
export const MAX_DRILL_ROWS = 100_000;

/** Components in one `preview`. */
export const MAX_PREVIEW_COMPONENTS = 100;

/** Windows in one page of a read, where they differ in length: finding each one in a zone is slow. */
export const MAX_CALENDAR_WINDOWS = 10_000;

/** Samples, streams, and roughly the characters, in one of the requests that an export is cut into. */
export const EXPORT_BATCH_SAMPLES = 100_000;
export const EXPORT_BATCH_STREAMS = 200;
export const EXPORT_BATCH_TEXT = 8_000_000;

/** Causes of refused device messages that are kept. Those seen longest ago go first. */
export const MAX_REFUSAL_CAUSES = 1_000;

/** Characters kept of a refused message's source, which is an index key, and of its error. */
export const MAX_REFUSAL_TEXT = 500;

/** Characters in the name of a key. */
export const MAX_KEY_NAME_LENGTH = 100;

/** Fields of one object in a device's message. Those of an outer object are copied to each inner one. */
export const MAX_DEVICE_FIELDS = 100;

/** Milliseconds that a device's time may lie after the start of an interval of amounts, unless the column says SNAP. */
export const MAX_DEVICE_LATENESS_MS = 60_000;

/** Seconds that a device may wait for the dependents of its write. */
export const MAX_DEVICE_WAIT_S = 300;

/** Milliseconds that a script may take on one page. */
export const MAX_SCRIPT_PAGE_MS = 5_000;

/** Rows in a page of a script in row mode. Its state is checkpointed after each. */
export const SCRIPT_PAGE_ROWS = 1_024;

/** Samples of one variable in a page of a script in series mode, with its look-back and look-ahead. */
export const MAX_SCRIPT_PAGE_SAMPLES = 1_000_000;

/** Bytes of memory that a script's worker may use. Python's include NumPy and pandas. */
export const MAX_SCRIPT_MEMORY_BYTES = { js: 256 * 1024 * 1024, python: 2048 * 1024 * 1024 };

/** Bytes in the outputs of one page of a script. */
export const MAX_SCRIPT_OUTPUT_BYTES = 32 * 1024 * 1024;

/** Bytes in a script's `state`. */
export const MAX_SCRIPT_STATE_BYTES = 256 * 1024;

/** Outputs of one script. */
export const MAX_SCRIPT_OUTPUTS = 32;

/** Worker processes of each language. */
export const MAX_SCRIPT_WORKERS = 4;

/** Printed lines that a preview gives for each component, and characters in each. */
export const MAX_PRINTED_LINES = 200;
export const MAX_PRINTED_LENGTH = 1_000;
