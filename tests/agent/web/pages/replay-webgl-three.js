// three.js scenes on WebGLRenderer, each with a part of the engine that a replay must repeat.
import * as THREE from 'three';

const ball = (material, x = 0) =>
  new THREE.Mesh(new THREE.SphereGeometry(0.7, 12, 8), material).translateX(x);
const knot = (material) => new THREE.Mesh(new THREE.TorusKnotGeometry(0.8, 0.2, 32, 6), material);

/** Each fills the scene, and may return what draws it. */
const SCENES = {
  /** Transmission resolves a multisampled target, makes its mipmaps, and then goes on drawing to it. */
  transmission({ scene }) {
    const glass = new THREE.MeshPhysicalMaterial({ transmission: 1, roughness: 0.3, side: THREE.DoubleSide });
    scene.add(knot(new THREE.MeshNormalMaterial()), ball(glass).translateZ(1));
  },

  'cube maps'({ renderer, scene, camera }) {
    renderer.shadowMap.enabled = true;
    const lamp = Object.assign(new THREE.PointLight(0xffd0a0, 9).translateZ(2), { castShadow: true });
    lamp.shadow.mapSize.setScalar(32);
    const wall = new THREE.Mesh(new THREE.PlaneGeometry(9, 9), new THREE.MeshLambertMaterial()).translateZ(
      -1,
    );
    const around = new THREE.WebGLCubeRenderTarget(16, { type: THREE.HalfFloatType });
    const mirror = ball(new THREE.MeshBasicMaterial({ envMap: around.texture }), 1);
    const eye = new THREE.CubeCamera(0.1, 9, around).translateX(1);
    const caster = Object.assign(ball(new THREE.MeshPhongMaterial({ color: 0x4080ff }), -1), {
      castShadow: true,
    });
    scene.add(lamp, Object.assign(wall, { receiveShadow: true }), mirror, caster);
    return () => {
      mirror.visible = false;
      eye.update(renderer, scene);
      mirror.visible = true;
      renderer.render(scene, camera);
    };
  },

  'morphs, lines and points'({ scene }) {
    const morphed = ball(new THREE.MeshStandardMaterial({ color: 0xe08040, flatShading: true }), -1);
    const { position } = morphed.geometry.attributes;
    morphed.geometry.morphAttributes.position = [
      position.clone().applyMatrix4(new THREE.Matrix4().makeScale(1, 2, 1)),
    ];
    morphed.morphTargetInfluences = [0.5];
    const { geometry } = knot();
    const points = new THREE.Points(
      geometry,
      new THREE.PointsMaterial({ size: 0.2, transparent: true, opacity: 0.5 }),
    );
    const lines = new THREE.LineSegments(new THREE.WireframeGeometry(geometry)).translateX(1);
    scene.add(morphed, points, lines, new THREE.Sprite().translateY(1));
  },

  async bloom({ renderer, scene, camera }) {
    const { EffectComposer } = await import('three/addons/postprocessing/EffectComposer.js');
    const { RenderPass } = await import('three/addons/postprocessing/RenderPass.js');
    const { UnrealBloomPass } = await import('three/addons/postprocessing/UnrealBloomPass.js');
    scene.add(knot(new THREE.MeshNormalMaterial()));
    const composer = new EffectComposer(renderer);
    composer.addPass(new RenderPass(scene, camera));
    composer.addPass(new UnrealBloomPass(new THREE.Vector2(96, 64), 1, 0.5, 0.2));
    return () => composer.render();
  },
};

export async function createScene(name) {
  const renderer = new THREE.WebGLRenderer({ antialias: true });
  renderer.setSize(96, 64);
  document.body.append(renderer.domElement);
  const scene = new THREE.Scene().add(new THREE.DirectionalLight(0xffffff, 3).translateZ(2));
  const camera = new THREE.PerspectiveCamera(50, 1.5, 1, 10).translateZ(4);
  return (await SCENES[name]({ renderer, scene, camera })) ?? (() => renderer.render(scene, camera));
}
