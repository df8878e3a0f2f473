// Where each seat sits round the table. The watcher is at the bottom left, and play goes to the right.
const MOST_ALONG_TWO_EDGES = 8;
const MOST_ACROSS_A_PHONE = 3;
const WIDE_PARTS = ["heap", "fields", "text"];

// How many seats sit along the bottom, and how many at each side. Rows of piles need wide seats.
function shares(count, { isWide, hasRows, hasWideMiddle }) {
  if (!isWide || count < 4) return [1, 0];
  if (count > MOST_ALONG_TWO_EDGES) {
    const beside = count < 10 ? 1 : 2;
    return [Math.floor((count - 2 * beside) / 2), beside];
  }
  if (hasRows || count > 5) return [Math.floor(count / 2), 0];
  return [1, hasWideMiddle ? 0 : 1];
}

function columnsFor(seats, { isWide, hasRows }) {
  if (isWide) return seats;
  if (hasRows) return Math.min(Math.ceil(seats / 3), MOST_ACROSS_A_PHONE);
  return seats === 4 ? 2 : Math.min(seats, MOST_ACROSS_A_PHONE);
}

// Each edge's seats, from left to right or from top to bottom, and how many of them stand side by side.
export function seating({ names, seat, areas: [middle, ...holdings] }, isWide) {
  const count = names.length;
  const hasRows = holdings.flat().some(({ kind }) => kind === "row");
  const room = { isWide, hasRows, hasWideMiddle: middle.some(({ kind }) => WIDE_PARTS.includes(kind)) };
  const [below, beside] = shares(count, room);
  const order = Array.from({ length: count }, (_, step) => ((seat ?? 0) + step) % count);
  const south = order.splice(0, below);
  const east = order.splice(0, beside).reverse();
  const west = order.splice(order.length - beside);
  const north = order.reverse();
  return {
    north: { seats: north, across: columnsFor(north.length, room) },
    west: { seats: west, across: 1 },
    east: { seats: east, across: 1 },
    south: { seats: south, across: south.length },
  };
}
