// For the other mongeflow packages of the same version. Not a public interface.
export { readPositive } from './checks.js';
export { countParameters, layersOf } from './layers.js';
export { keepTangent, orthonormalise, spectralBound } from './spectral.js';
