export * from './sinkhorn.kernels';
export { negativeLogs } from './scaling-log';
export { multiplyRows } from './scaling-product';
