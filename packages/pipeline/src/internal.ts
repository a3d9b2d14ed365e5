// For the other mongeflow packages of the same version. Not a public interface.
export { alignColumns, isAllMissing, requireWellFormed } from './columns.js';
