/**
 * Calibrated drift verdicts, incidents and their causes.
 * @module @mongeflow/drift
 */
export type * from './events.js';
export { type Backtest, type BacktestResult, startBacktest } from './backtest/backtest.js';
export type { Episode, LabelledRows } from './backtest/episodes.js';
export type { IncidentsPerPeriod } from './backtest/periods.js';
export type { BacktestIncident } from './backtest/replay.js';
export type { LabelScore, ScoredEpisode } from './backtest/score.js';
export { type DetectableShift, detectableShifts, type SensitivityOptions } from './detectable-shifts.js';
export { type MonitorState, stepMonitor } from './monitor/step.js';
export type { DriftOptions, MonitorOptions, ProfileOption } from './options.js';
export { type DriftTest, testDrift } from './test-drift.js';
export type { DriftWeights, WeightedDriftTest } from './weights/test-weighted.js';
export { fitMonitor, type MonitorModel, openModel, saveModel } from './stream/model.js';
export type { Moment, MonitorSettings } from './stream/settings.js';
