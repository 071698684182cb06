import { computeCentroid, computeDotProduct, type Vector } from '../../embedding/vectors.ts'

const MIN_CLUSTER_SIZE = 20
/** Additional examples have a negligible effect on the centroids. */
const MAX_EXAMPLES = 3000
const ITERATION_COUNT = 6
/** A cosine similarity margin of 0.05 doubles a cluster's membership weight. */
const SOFTMAX_SCALE = 15
const MIN_MEMBERSHIP = 0.04

/**
 * Runs spherical k-means for each of `clusterCounts` that has `MIN_CLUSTER_SIZE` vectors per cluster. `vectors` must be
 * shuffled.
 */
export function findClusterCentroids(vectors: readonly Vector[], clusterCounts: readonly number[]): Vector[][] {
  const sampledVectors = vectors.slice(0, MAX_EXAMPLES)
  return clusterCounts
    .filter((clusterCount) => clusterCount * MIN_CLUSTER_SIZE <= sampledVectors.length)
    .map((clusterCount) => {
      let centroids = sampledVectors.slice(0, clusterCount)
      for (let iteration = 0; iteration < ITERATION_COUNT; iteration++) {
        const clusters = Map.groupBy(sampledVectors, (vector) => {
          const cosines = centroids.map((centroid) => computeDotProduct(centroid, vector))
          return cosines.indexOf(Math.max(...cosines))
        })
        centroids = [...clusters.values()].map(computeCentroid)
      }
      return centroids
    })
}

/** Returns the soft membership of `vector` in each cluster, concatenated over `clusterings`. Most values are 0. */
export function computeClusterMemberships(clusterings: readonly Vector[][], vector: Vector): number[] {
  return clusterings.flatMap((centroids) => {
    const odds = centroids.map((centroid) => Math.exp(SOFTMAX_SCALE * computeDotProduct(centroid, vector)))
    const total = odds.reduce((sum, value) => sum + value)
    return odds.map((value) => (value < MIN_MEMBERSHIP * total ? 0 : value / total / Math.sqrt(clusterings.length)))
  })
}
