// Kernels take pointers and lengths and allocate nothing. The host hands out everything past this address.
export function firstFreeByte(): usize {
  return __heap_base;
}
export { findBounds, ownReach, variableReach } from "./batch/bounds";
export { addTargets, addWindows, targetValues } from "./batch/fans";
export { keepFold } from "./batch/kept-folds";
export { findUnread, planRows, planStreams, startPlans } from "./batch/plans";
export { fitStreams, recordResults, takeEdits } from "./batch/results";
export { CalendarField, calendarField, markRanges, wallTimes } from "./calendar";
export { fillCells } from "./cells";
export { decodeColumns, encodeColumns } from "./codec/chunk";
export { Finding, findSteps, foundAny, READINGS_IN_SIGHT, Register, SCAN_CELLS } from "./counters";
export { groupRows } from "./distinct";
export { combine, combineSparse } from "./fan";
export { feedbackRead, feedbackRun } from "./feedback";
export { formulaRun } from "./formula";
export { FormulaFit, formulaAllFit, formulaAllWithin, formulaKeepFitting } from "./formula-fit";
export { FormulaOp } from "./formula-ops";
export { gather } from "./gather";
export { countIntervals, listBoundaries, snapTimes } from "./grid";
export { HistoryOp, historyFollow, historyKeepExtremes, historyRoll, historySum } from "./history";
export { foldHolds, holdEnds } from "./holds";
export { PACK_BYTES, repackHeads, unpackHeads } from "./packs";
export { foldPeaks } from "./peaks";
export { finishWindows, foldWindows, poolWindows, thinWindows } from "./rollup";
export { addRows, addSparse, clearRows, totalRows } from "./row-sums";
export { dropGaps, keepInRanges, overlay, positionsIn, shiftCells, sortDistinct, translate } from "./samples";
export { shareOut } from "./shares";
export { clearSum, SUM_CELLS, totalOf } from "./sums";
export { editTails, SPILL_CELLS, tailCapacity } from "./tails";
