// Every page has these. The build turns a page's imports of them into reads of this global.
import * as Plot from "@observablehq/plot";
import * as d3 from "d3";
import * as sankey from "d3-sankey";

Object.assign(globalThis, { charts: { "@observablehq/plot": Plot, d3, "d3-sankey": sankey } });
