// For the other mongeflow packages of the same version. Not a public interface.
export { countParameters, layersOf } from './layers.js';
export { keepTangent, orthonormalise, spectralBound } from './spectral.js';
