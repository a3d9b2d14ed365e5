// What a reference says of one signal's serial dependence: a weight for each model, from the energies of its bands.
// A short or trending reference cannot rule out the slow models, and that doubt is what widens the null.
import type { Bands } from './bands.js';
import { memoryModels } from './memory-models.js';

/** Bands with more freedom than this are left out of the fit, where they would drown the slower ones. */
const MOST_FREEDOM = 256;
const LEAST_LOG_WEIGHT = -20;
/** Memory is short if the reference spans it so many times. */
const SPANS_OF_SHORT = 200;

/** Plausible models, by their places in `memoryModels`, each with its weight and the white part's variance. */
export interface Candidates {
  readonly models: Uint16Array;
  readonly weights: Float32Array;
  readonly scales: Float32Array;
}

export interface Memory {
  readonly rows: number;
  readonly energies: Float64Array;
  /** The first band that the models were fitted to. Finer ones are taken as measured. */
  readonly firstBand: number;
  readonly freedom: number;
  /** The logarithm of the odds that the bands give for dependence against white noise. */
  readonly evidence: number;
  /** The same for long memory against short. */
  readonly evidenceOfLong: number;
  /** Models whose memory the reference spans many times over, and the others. */
  readonly short: Candidates;
  readonly long: Candidates;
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
    let scatter = 0;
    let logVolume = 0;
    for (let band = firstBand; band < energies.length; band++) {
      scatter += (freedoms[band] * energies[band]) / model.energies[band];
      logVolume += freedoms[band] * model.logEnergies[band];
    }
    scales[m] = Math.max(scatter / freedom, 1e-30);
    logLikelihoods[m] = -0.5 * (logVolume + freedom * Math.log(scales[m]));
  }
  return { freedom, logLikelihoods, scales };
}

/** The weights among the models from `start` up to `end`, and the logarithm of their mean likelihood. */
function weigh(
  { logLikelihoods, scales }: Fit,
  rows: number,
  start: number,
  end: number,
): Candidates & { support: number } {
  const models = memoryModels(rows);
  let best = -Infinity;
  for (let m = start; m < end; m++) best = Math.max(best, logLikelihoods[m]);
  const [kept, weights]: number[][] = [[], []];
  let [total, prior] = [0, 0];
  for (let m = start; m < end; m++) {
    prior += models[m].prior;
    if (logLikelihoods[m] < best + LEAST_LOG_WEIGHT) continue;
    const weight = models[m].prior * Math.exp(logLikelihoods[m] - best);
    kept.push(m);
    weights.push(weight);
    total += weight;
  }
  return {
    models: new Uint16Array(kept),
    weights: new Float32Array(weights.map((weight) => weight / total)),
    scales: new Float32Array(kept.map((m) => scales[m])),
    support: best + Math.log(total / prior),
  };
}

export function memoryOf(bands: Bands, rows: number): Memory {
  const models = memoryModels(rows);
  const whole = fit(bands, rows, 0);
  const evidence = weigh(whole, rows, 1, models.length).support - whole.logLikelihoods[0];
  const firstBand = evidence > 3 ? Math.max(0, Math.ceil(Math.log2(rows / (2 * MOST_FREEDOM)))) : 0;
  const fitted = firstBand > 0 ? fit(bands, rows, firstBand) : whole;
  const firstLong = models.findIndex(({ timeScale }) => timeScale > Math.max(rows / SPANS_OF_SHORT, 1));
  // Dependence that lies wholly in the finer bands leaves the coarser ones white, at another level.
  const short = weigh(fitted, rows, firstBand > 0 ? 0 : 1, firstLong);
  const long = weigh(fitted, rows, firstLong, models.length);
  const { energies } = bands;
  return {
    rows,
    energies,
    firstBand,
    freedom: fitted.freedom,
    evidence,
    evidenceOfLong: long.support - short.support,
    short,
    long,
  };
}

/**
 * The chance that each signal has some trait, given how many of its peers seem to. Where together they give little
 * reason to think that any has, all get 0, so that well-behaved rows pay no margin.
 */
export function chancesOf(evidence: readonly number[]): number[] {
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
