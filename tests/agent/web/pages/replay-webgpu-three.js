// three.js scenes on WebGPURenderer, each with a part of the engine that a replay must repeat.
import * as THREE from 'three/webgpu';

function skinned() {
  const geometry = new THREE.CylinderGeometry(0.3, 0.3, 2, 8, 6);
  const heights = Array.from(
    { length: geometry.attributes.position.count },
    (_, at) => geometry.attributes.position.getY(at) / 2 + 0.5,
  );
  geometry.setAttribute(
    'skinIndex',
    new THREE.Uint16BufferAttribute(
      heights.flatMap(() => [0, 1, 0, 0]),
      4,
    ),
  );
  geometry.setAttribute(
    'skinWeight',
    new THREE.Float32BufferAttribute(
      heights.flatMap((up) => [1 - up, up, 0, 0]),
      4,
    ),
  );
  const mesh = new THREE.SkinnedMesh(geometry, new THREE.MeshLambertMaterial({ color: 0xe08040 }));
  const bones = [new THREE.Bone(), new THREE.Bone()];
  mesh.add(bones[0].add(bones[1])).bind(new THREE.Skeleton(bones));
  bones[1].rotation.z = 0.7;
  return mesh;
}

const pane = (color, x) => {
  const material = new THREE.MeshBasicMaterial({
    color,
    transparent: true,
    opacity: 0.5,
    side: THREE.DoubleSide,
  });
  return new THREE.Mesh(new THREE.PlaneGeometry(2, 2), material)
    .translateX(x)
    .translateZ(1 + x)
    .rotateZ(x);
};

/** Each fills the scene, and may return what draws it. */
const SCENES = {
  'skinning and transparency': ({ scene }) =>
    void scene.add(skinned(), pane(0x4060ff, -0.4), pane(0x40ff60, 0.5)),

  /** Transmission copies the picture in the middle of a multisampled pass. */
  transmission({ scene }) {
    const glass = new THREE.MeshPhysicalMaterial({ transmission: 1, roughness: 0.3, thickness: 1 });
    scene.add(skinned(), new THREE.Mesh(new THREE.SphereGeometry(0.8, 12, 8), glass).translateZ(1));
  },

  async bloom({ renderer, scene, camera }) {
    const { bloom } = await import('three/addons/tsl/display/BloomNode.js');
    scene.add(new THREE.Mesh(new THREE.TorusKnotGeometry(0.8, 0.2, 32, 6), new THREE.MeshNormalMaterial()));
    const drawn = THREE.TSL.pass(scene, camera);
    const pipeline = new THREE.RenderPipeline(
      renderer,
      drawn.add(bloom(drawn)).mul(drawn.getLinearDepthNode().oneMinus()),
    );
    return () => pipeline.render();
  },

  'compute particles'({ renderer, scene, camera }) {
    const { Fn, hash, instancedArray, instanceIndex, vec3 } = THREE.TSL;
    const places = instancedArray(64, 'vec3');
    const drift = vec3(hash(instanceIndex), hash(instanceIndex.add(64)), 0.5).sub(0.5);
    const move = Fn(() => void places.element(instanceIndex).addAssign(drift))().compute(64);
    const material = new THREE.SpriteNodeMaterial({
      positionNode: places.toAttribute(),
      colorNode: drift.add(0.5),
    });
    scene.add(Object.assign(new THREE.Sprite(material), { count: 64, frustumCulled: false }));
    return () => (renderer.compute(move), renderer.render(scene, camera));
  },
};

export async function createScene(name) {
  if (!SCENES[name]) {
    const usual = await import('./three-scene.js');
    return (await usual.createScene(await usual.createRenderer('WebGPURenderer'))).draw;
  }
  const renderer = new THREE.WebGPURenderer({ antialias: true });
  await renderer.init();
  renderer.setSize(96, 64);
  document.body.append(renderer.domElement);
  const scene = new THREE.Scene().add(new THREE.DirectionalLight(0xffffff, 3).translateZ(2));
  const camera = new THREE.PerspectiveCamera(50, 1.5, 1, 10).translateZ(4);
  return (await SCENES[name]({ renderer, scene, camera })) ?? (() => renderer.render(scene, camera));
}
