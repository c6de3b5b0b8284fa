// Pasted text as names and values: JSON, or a header and a row from a spreadsheet.

import { numberOrText, useDecimalCommas } from "../numbers.js";

const SEVERAL = "This holds several recordings. Paste one, or screen them all under Table.";

export const looksLikeRecord = (text) => /^[{[]|\n/.test(text.trim());

export function readPasted(text) {
  return /^[{[]/.test(text.trim()) ? readJson(text) : readRow(text);
}

function readJson(text) {
  let records;
  try {
    records = [JSON.parse(text)].flat();
  } catch (error) {
    throw new Error(`This is not valid JSON: ${error.message}`);
  }
  if (records.length > 1) throw new Error(SEVERAL);
  if (!(records[0] instanceof Object)) throw new Error("Paste one JSON object of measures.");
  return records[0];
}

function readRow(text) {
  const lines = text.split(/\r?\n/).filter((line) => line.trim());
  if (lines.length > 2) throw new Error(SEVERAL);
  if (lines.length < 2) throw new Error("Paste two lines: the measures’ names, then their values.");
  const separator = ["\t", ";"].find((mark) => lines[0].includes(mark)) ?? ",";
  const [names, cells] = lines.map((line) => cellsOf(line, separator));
  if (names.length !== cells.length) {
    throw new Error(`The header has ${names.length} cells, but the row has ${cells.length}.`);
  }
  const filled = names
    .map((name, place) => [name, cells[place]])
    .filter((pair) => pair.every(Boolean));
  const commaIsDecimal = useDecimalCommas(cells);
  const record = Object.fromEntries(
    filled.map(([name, cell]) => [
      name,
      /^id$/i.test(name) ? cell : numberOrText(cell, { commaIsDecimal }),
    ]),
  );
  if (Object.keys(record).length < filled.length) {
    throw new Error("Two columns have the same name. Remove one of them.");
  }
  return record;
}

function cellsOf(line, separator) {
  const outsideQuotes = new RegExp(`${separator}(?=(?:[^"]*"[^"]*")*[^"]*$)`);
  return line.split(outsideQuotes).map((cell) => cell.trim().replace(/^"(.*)"$/, "$1"));
}
