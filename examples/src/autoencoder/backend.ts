// Starts TensorFlow.js on WebAssembly.
import '@tensorflow/tfjs-backend-wasm';
import * as tf from '@tensorflow/tfjs-core';

/** A tensor of its own, with the last two axes swapped if asked. */
function upright(matrices: tf.Tensor, isTransposed: unknown): tf.Tensor {
  const axes = [...matrices.shape.keys()];
  return isTransposed
    ? tf.transpose(matrices, [...axes.slice(0, -2), ...axes.slice(-2).reverse()])
    : tf.clone(matrices);
}

// The backend multiplies with SIMD only where neither matrix is transposed, and in back-propagation one always is.
const product = tf.getKernel(tf.BatchMatMul, 'wasm');
tf.unregisterKernel(tf.BatchMatMul, 'wasm');
tf.registerKernel({
  ...product,
  kernelFunc({ inputs, attrs, backend }) {
    const { a, b } = inputs as Record<'a' | 'b', tf.Tensor>;
    const [left, right] = [upright(a, attrs?.transposeA), upright(b, attrs?.transposeB)];
    const result = product.kernelFunc({
      inputs: { a: left, b: right },
      attrs: { transposeA: false, transposeB: false },
      backend,
    });
    tf.dispose([left, right]);
    return result;
  },
});

if (!(await tf.setBackend('wasm')))
  throw new Error('The WebAssembly backend of TensorFlow.js did not start.');
