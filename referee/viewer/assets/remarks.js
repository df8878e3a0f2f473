// What needs no rules: the remarks on a game, and the plain moves of one that can't be replayed.
import { el } from "./dom.js";

export function drawScores(sides) {
  return sides.length ? el("dl.scores", {}, sides.map(([name, score]) => [el("dt", {}, name), el("dd", {}, score)])) : "";
}

export function drawNotices(notices) {
  return notices.map((text) => el("p.remark.warn", {}, text));
}

// The faults, notes and logs for which isWanted(entry, isFault) holds.
export function drawRemarks({ names, faults, notes, logs }, isWanted) {
  const remark = (kind, title, text) => el(`.remark.${kind}`, {}, el("strong", {}, title), text && el("pre", { tabindex: 0 }, text));
  return [
    ...faults.filter((fault) => isWanted(fault, true)).map((fault) => remark("bad", `${names[fault.seat]} faulted here: ${fault.kind}`, fault.detail)),
    ...notes.filter((note) => isWanted(note, false)).map((note) => remark("note", `Note from ${names[note.seat]}`, note.text)),
    ...logs.filter((log) => isWanted(log, false)).map((log) => remark("log", `Log of ${names[log.seat]}`, log.text)),
  ];
}

export function drawPlainGame(replay) {
  const { moves, names, faults, notes, logs } = replay;
  const remarked = new Set([...faults, ...notes, ...logs].map((entry) => entry.at));
  const beside = (at) => remarked.has(at) && drawRemarks(replay, (entry) => entry.at === at);
  return el(
    ".plain-game",
    {},
    drawNotices([replay.reason]),
    el("p.verdict", {}, replay.verdict),
    drawScores(replay.side_scores),
    el("p", {}, `From seat 0 on, the players were: ${names.join(", ")}.`),
    faults.map(({ seat, kind, at }) => el("p.remark.bad", {}, `${names[seat]} faulted at move ${at + 1}: ${kind}`)),
    el("h2", {}, moves.length ? "Moves" : "No move was made"),
    el("ol.plain-moves", {}, moves.map((move, at) => el("li", {}, el("code", {}, move), beside(at)))),
    drawRemarks(replay, (entry) => entry.at >= moves.length),
  );
}
