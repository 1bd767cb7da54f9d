// What the server answers; host/serve/answers/ has the other side.

interface Status {
    title: string;
    start: string; // may be too large for a number; every other time is relative to it
    duration: number;
    events: number;
    misses: number;
    entries: number; // changes when the layout does
    report: number; // changes when the report does
    percent: number;
    live: boolean;
    indexed: boolean;
    done: boolean;
}

interface Named {
    name: string;
}

interface Layout {
    labels: (Named & {file?: string; line?: number; category?: string; colour?: number})[];
    contexts: (Named & {kind?: string; process?: string; priority?: number; lane?: number})[];
    lanes: (Named & {context?: number})[];
    objects: (Named & {kind?: string})[];
    jobs: (Named & {frame?: number})[];
    waitCauses: string[];
    lossCauses: string[];
    lowPriorityFirst: boolean;
    tracks: number[];
    contracts: Record<number, {deadline: number; context: number}>;
}

type Cell = [text: string, value: number, tone: number] | null;

interface Section {
    kind: 'table' | 'record' | 'paragraph';
    key: string | null;
    title: string | null;
    text: string | null;
    tone: number;
    columns: {key: string | null; title: string | null; type: string}[];
    rows: Cell[][];
}

interface Family {
    family: string;
    name?: string;
}

interface Worst extends Family {
    name: string;
    kind: string;
    at: number;
    ns: number;
    median: number;
    count: number;
    misses: number;
}

interface TraceReport {
    sections: Section[];
    worst: Worst[];
}

type Bin = [count: number, least: number, greatest: number, sum: number, item: number[]] | null;

interface Series {
    logarithmic: boolean;
    all: Bin[];
    bars: Bin[];
    columns: Bin[];
}

type Part = [kind: string, by: string, ns: number, typical: number];

interface Explanation {
    item: number[];
    context: number;
    typical: number[] | null;
    parts: Part[];
    culprits: [begin: number, end: number, kind: string, context: number][];
    sections: Section[];
}

type FlameRow = [
    parent: number,
    name: string,
    count: number,
    total: number,
    self: number,
    cpu: number,
    samples: number,
];

type EventRow = [
    time: number,
    lane: number,
    actor: number,
    kind: string,
    name: string,
    details: string,
    duration: number,
    level: number,
];

interface Answers {
    status: Status;
    layout: Layout;
    report: TraceReport;
    verdict: Section[]; // only in a report
    statistics: Section[];
    series: Series;
    explain: Explanation | null;
    flame: FlameRow[];
    events: {rows: EventRow[]; next: {leaf: number; seen: number; reached: number} | null};
    step: number[] | null;
    locate: number[] | null;
}

type Query = Record<string, string | number | undefined>;

interface Interval {
    from: number;
    to: number;
}

interface Picture {
    shift: number;
    tracks: Float64Array[];
}

interface Source {
    isServer: boolean;
    // Null when a report does not hold the answer.
    ask<K extends keyof Answers>(
        question: K,
        query?: Query,
        signal?: AbortSignal,
    ): Promise<Answers[K] | null>;
    // With a signal, it may take long in order to reach that resolution.
    picture(
        keys: number[],
        range: Interval,
        shift: number,
        patience?: AbortSignal,
    ): Promise<Picture>;
}

// One piece of a track. For a track of values, `id`, `longest` and `busy` are low, high and last.
interface Item {
    key: number;
    begin: number;
    end: number;
    id: number;
    longest: number;
    busy: number;
    count: number;
    flags: number;
}

// The page's own.

interface Row {
    key: number;
    top: number;
    height: number;
    caption: string;
}

interface Lane {
    id: string;
    section: string;
    title: string;
    note: string;
    colour: string;
    context: number;
    gapKeys: number[];
    rows: Row[];
    height: number;
    deeperKeys: number[]; // of rows that are shown only on request
}

// A lane or, with none, the heading of a section, and where it lies.
interface Band {
    lane: Lane | null;
    section: string;
    count: number;
    top: number;
    height: number;
}

interface PlacedRow extends Row {
    lane: Lane;
    pieces: Float64Array;
}
