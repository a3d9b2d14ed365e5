// What a reference says of one signal's serial dependence: a weight for each model, from the energies of its bands.
// A short or trending reference cannot rule out the slow models, and that doubt is what widens the null.
import type { Bands } from './bands.js';
import { memoryModels } from './memory-models.js';

/** Bands with more freedom than this are left out of the fit, where they would drown the slower ones. */
const MOST_FREEDOM = 256;
const LEAST_WEIGHT = 1e-9;

export interface Memory {
  readonly rows: number;
  readonly energies: Float64Array;
  /** The first band that the models were fitted to. Finer ones are taken as measured. */
  readonly firstBand: number;
  readonly freedom: number;
  /** The logarithm of the odds that the bands give for dependence against white noise. */
  readonly evidence: number;
  /** The plausible models, by their place in `memoryModels`, each with its weight and the white part's variance. */
  readonly models: Uint16Array;
  readonly weights: Float32Array;
  readonly scales: Float32Array;
}

interface Fit {
  readonly freedom: number;
  readonly logLikelihoods: Float64Array;
  readonly scales: Float64Array;
}

/** Each energy is a scaled chi-square. The overall scale is unknown, and integrated out. */
function fit({ energies, freedoms }: Bands, rows: number, firstBand: number): Fit {
  const models = memoryModels(rows);
  const freedom = freedoms.subarray(firstBand).reduce((sum, part) => sum + part, 0);
  const logLikelihoods = new Float64Array(models.length);
  const scales = new Float64Array(models.length);
  for (let m = 0; m < models.length; m++) {
    const model = models[m];
    let [scatter, logVolume] = [0, 0];
    for (let band = firstBand; band < energies.length; band++) {
      scatter += (freedoms[band] * energies[band]) / model.energies[band];
      logVolume += freedoms[band] * model.logEnergies[band];
    }
    scales[m] = Math.max(scatter / freedom, 1e-30);
    logLikelihoods[m] = -0.5 * (logVolume + freedom * Math.log(scales[m]));
  }
  return { freedom, logLikelihoods, scales };
}

/** The dependent models' weights, and the evidence for them all together. */
function weigh({ logLikelihoods }: Fit): { weights: Float64Array; evidence: number } {
  const best = Math.max(...logLikelihoods.subarray(1));
  const weights = logLikelihoods.map((value, m) =>
    m === 0 || value < best - 30 ? 0 : Math.exp(value - best),
  );
  const total = weights.reduce((sum, weight) => sum + weight, 0);
  return {
    weights: weights.map((weight) => weight / total),
    evidence: best + Math.log(total / (weights.length - 1)) - logLikelihoods[0],
  };
}

export function memoryOf(bands: Bands, rows: number): Memory {
  let firstBand = 0;
  let fitted = fit(bands, rows, firstBand);
  const whole = weigh(fitted);
  let { weights } = whole;
  if (whole.evidence > 3 && rows > 4 * MOST_FREEDOM) {
    firstBand = Math.ceil(Math.log2(rows / (2 * MOST_FREEDOM)));
    fitted = fit(bands, rows, firstBand);
    const coarse = weigh(fitted);
    // Dependence that lies wholly in the finer bands leaves these ones white, at another level.
    const white = 1 / (1 + Math.exp(coarse.evidence));
    weights = coarse.weights.map((weight, m) => (m === 0 ? white : (1 - white) * weight));
  }
  const models: number[] = [];
  weights.forEach((weight, m) => weight > LEAST_WEIGHT && models.push(m));
  return {
    rows,
    energies: bands.energies,
    firstBand,
    freedom: fitted.freedom,
    evidence: whole.evidence,
    models: Uint16Array.from(models),
    weights: Float32Array.from(models, (m) => weights[m]),
    scales: Float32Array.from(models, (m) => fitted.scales[m]),
  };
}

/**
 * The chance that each signal is dependent, given how many of its peers seem to be. Where together they give little
 * reason to think that any is, all get 0, so that independent rows pay no margin.
 */
export function chancesOfDependence(evidence: readonly number[]): number[] {
  const odds = evidence.map((value) => Math.exp(Math.min(value, 200)));
  const chances = (share: number): number[] =>
    odds.map((ratio) => (share * ratio) / (share * ratio + 1 - share));
  let share = 0.5;
  for (let round = 0; round < 50; round++) {
    share = (chances(share).reduce((sum, chance) => sum + chance, 0) + 0.5) / (odds.length + 1);
  }
  const support = odds.reduce((sum, ratio) => sum + Math.log(share * ratio + 1 - share), 0);
  return chances(support > 3 ? share : 0);
}
