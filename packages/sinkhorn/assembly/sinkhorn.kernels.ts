// Every row has `width` values, a multiple of 8.
export { chebyshevRow, manhattanRow, raiseRow, squaredRow } from './distances';
export { expDouble, expSingle } from './exponential';
export { addRow, findExponents, leastCost, lowerColumns } from './rows';
export { flushColumns, keepAbove, sweepFourRows, sweepSparse } from './sweeps';
