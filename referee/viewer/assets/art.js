// The pictures on the cards. A card is 100 wide and 140 high, and cards.css has the colours.
import { shape } from "./dom.js";

// Each is about 20 across, round the origin. They use only pairs of absolute coordinates, so `placed` can move them.
const EMBLEMS = {
  H: "M0,10 C-3,5 -10,1 -10,-4.5 C-10,-11 -2,-11.5 0,-5.5 C2,-11.5 10,-11 10,-4.5 C10,1 3,5 0,10Z",
  D: "M0,-11 Q3.6,-5 8.5,0 Q3.6,5 0,11 Q-3.6,5 -8.5,0 Q-3.6,-5 0,-11Z",
  S: "M0,-11 C3,-6 9.5,-2.5 9.5,2.5 C9.5,7.5 3,8.5 1,4.5 Q1.4,9 4,10.5 L-4,10.5 Q-1.4,9 -1,4.5 C-3,8.5 -9.5,7.5 -9.5,2.5 C-9.5,-2.5 -3,-6 0,-11Z",
  C: "M0,-10.5 C5,-10.5 6.5,-5 2.8,-1.6 C7,-4.5 10.3,-1.5 10.3,2.2 C10.3,7.5 3.2,8.8 1,3.8 Q1.3,9 4,10.5 L-4,10.5 Q-1.3,9 -1,3.8 C-3.2,8.8 -10.3,7.5 -10.3,2.2 C-10.3,-1.5 -7,-4.5 -2.8,-1.6 C-6.5,-5 -5,-10.5 0,-10.5Z",
  star: "M0,-10 L2.8,-3.5 L9.6,-3 L4.4,1.6 L6,8.4 L0,4.8 L-6,8.4 L-4.4,1.6 L-9.6,-3 L-2.8,-3.5Z",
};
const BOTH_SIDES = (...heights) => heights.flatMap((y) => [[35, y], [65, y]]);
const CENTRED = (...heights) => heights.map((y) => [50, y]);
const PIPS = {
  2: CENTRED(32, 108),
  3: CENTRED(32, 70, 108),
  4: BOTH_SIDES(32, 108),
  5: [...BOTH_SIDES(32, 108), ...CENTRED(70)],
  6: BOTH_SIDES(32, 70, 108),
  7: [...BOTH_SIDES(32, 70, 108), ...CENTRED(51)],
  8: [...BOTH_SIDES(32, 70, 108), ...CENTRED(51, 89)],
  9: [...BOTH_SIDES(30, 56, 84, 110), ...CENTRED(70)],
  10: [...BOTH_SIDES(30, 56, 84, 110), ...CENTRED(43, 97)],
};

// The upper half of each figure, from back to front, as a paint and its outline.
const ROBE = [
  ["robe", "M23 70C24 59 34 55 43 52H57C66 55 76 59 77 70Z"],
  ["sash", "M31 70 33 57 39 54 46 70ZM69 70 67 57 61 54 54 70Z"],
  ["gold", "M39 53 50 70 61 53 57 51 50 60 43 51Z"],
];
const FACE = [
  ["skin", "M42 34H58V43C58 50 54 53 50 53S42 50 42 43Z"],
  ["line", "M44.5 41h3M52.5 41h3M50 42l-1 4h1.6"],
];
const COURTS = {
  K: [
    ["steel", "M70 58V27l2-5 2 5V58Z"],
    ["steel", "M41 33C36 42 36 50 39 54H61C64 50 64 42 59 33Z"],
    ...ROBE,
    ...FACE,
    ["steel", "M42 45C45 49 48 46 50 47.5 52 46 55 49 58 45 58 54 54 59 50 61 46 59 42 54 42 45Z"],
    ["gold", "M40 36 37 22 44 28 50 19 56 28 63 22 60 36ZM66 55H78V58H66Z"],
    ["robe", "M50 28l2.5 3-2.5 3-2.5-3Z"],
  ],
  Q: [
    ["line", "M72 62Q70 50 72 41"],
    ["hair", "M41 32C34 40 38 48 33 57H67C62 48 66 40 59 32Z"],
    ...ROBE,
    ...FACE,
    ["hair", "M41 41Q48 39 50 35 52 39 59 41V33H41Z"],
    ["gold", "M41 34 38 25Q43 30 45 23 48 28 50 20 52 28 55 23 57 30 62 25L59 34Q50 31 41 34Z"],
    ["robe", "M47.5 48.5Q50 47 52.5 48.5 50 51 47.5 48.5ZM72 43C66 42 67 35 68 33L70 36 72 31 74 36 76 33C77 35 78 42 72 43Z"],
  ],
  J: [
    ["line", "M72 64V24"],
    ["steel", "M72 19l2 7 4 1q-1 4 0 8l-6-2-4-3 2-4Z"],
    ["gold", "M41 34C37 41 37 47 40 51H60C63 47 63 41 59 34Z"],
    ...ROBE,
    ...FACE,
    ["line", "M48 49q2 1 4 0"],
    ["steel", "M44 31C36 31 29 26 28 20 36 19 43 23 46 29Z"],
    ["robe", "M39 36C36 27 48 23 57 25 65 27 64 33 61 36Z"],
    ["sash", "M40 34H60V37.5H40Z"],
  ],
};

function placed(emblem, x, y, size) {
  return EMBLEMS[emblem].replace(/(-?[\d.]+),(-?[\d.]+)/g, (_, across, down) => `${(x + across * size).toFixed(1)},${(y + down * size).toFixed(1)}`);
}

const painted = (paint, d) => shape("path", { class: paint, d });
const upsideDown = (...shapes) => shape("g", { transform: "rotate(180 50 70)" }, shapes);

function court(rank) {
  const half = () => COURTS[rank].map(([paint, outline]) => painted(paint, outline));
  return [painted("ground", "M23 15H77V125H23Z"), half(), upsideDown(half()), painted("gold", "M23 68.5H77V71.5H23Z")];
}

function pips(rank, suit) {
  if (rank === "A") return [shape("circle", { class: "halo", cx: 50, cy: 70, r: 30 }), painted("pip", placed(suit, 50, 70, 2.1))];
  const size = rank > 6 ? 0.88 : 1;
  return painted("pip", PIPS[rank].map(([x, y]) => placed(suit, x, y, y > 70 ? -size : size)).join(""));
}

// A card with no suit bears its value on a shield, with as many stars round it.
function shield(text) {
  const count = text >= 1 && text <= 13 ? Math.floor(text) : 0;
  const stars = Array.from({ length: count }, (_, place) => {
    const angle = (place - (count - 1) / 2) * Math.min(0.36, 2.9 / count);
    return placed("star", 50 + 39 * Math.sin(angle), 80 + 44 * Math.cos(angle), 0.48);
  });
  return [
    painted("steel", "M19 37 28 40 78 99 74 103 23 46ZM81 37 72 40 22 99 26 103 77 46Z"),
    painted("shield", "M50 38Q62 45 74 44V74C74 93 62 103 50 109 38 103 26 93 26 74V44Q38 45 50 38Z"),
    painted("gleam", "M50 38V109C38 103 26 93 26 74V44Q38 45 50 38Z"),
    shape("text", { class: "numeral", x: 50, y: 85, "font-size": text.length > 1 ? 33 : 42 }, text),
    painted("pip", stars.join("")),
  ];
}

export function cardArt(rank, suit) {
  const picture = Object.hasOwn(COURTS, rank) ? court(rank) : suit ? pips(rank, suit) : shield(rank);
  const foot = suit && upsideDown(shape("text", { class: "foot", x: 12, y: 24 }, rank), painted("pip", placed(suit, 12, 35, 0.62)));
  return shape("svg", { class: "art", viewBox: "0 0 100 140" }, picture, foot);
}

export function suitSign(suit, className) {
  return shape("svg", { class: className, viewBox: "-11 -11 22 22" }, painted("pip", EMBLEMS[suit]));
}
