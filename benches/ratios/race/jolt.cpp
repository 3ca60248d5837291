// The benchmark's drops in Jolt, on one thread: swing-twist and hinge joints with friction, `Stabilize`, and
// constraint priorities. It reads and writes raw floats, in the order that jolt.rs has them.

#include <Jolt/Jolt.h>

#include <Jolt/Core/Factory.h>
#include <Jolt/Core/JobSystemSingleThreaded.h>
#include <Jolt/Core/TempAllocator.h>
#include <Jolt/Physics/Body/BodyCreationSettings.h>
#include <Jolt/Physics/Collision/BroadPhase/BroadPhaseLayerInterfaceTable.h>
#include <Jolt/Physics/Collision/BroadPhase/ObjectVsBroadPhaseLayerFilterTable.h>
#include <Jolt/Physics/Collision/ObjectLayerPairFilterTable.h>
#include <Jolt/Physics/Collision/Shape/CapsuleShape.h>
#include <Jolt/Physics/Collision/Shape/PlaneShape.h>
#include <Jolt/Physics/Constraints/HingeConstraint.h>
#include <Jolt/Physics/Constraints/SwingTwistConstraint.h>
#include <Jolt/Physics/PhysicsSystem.h>
#include <Jolt/Physics/Ragdoll/Ragdoll.h>
#include <Jolt/RegisterTypes.h>

#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <string>
#include <vector>

namespace {

using namespace JPH;

constexpr ObjectLayer kStatic = 0;
constexpr ObjectLayer kMoving = 1;
constexpr uint kMaxPairs = 65536;

float ReadNumber() {
  float number = 0;
  if (std::fread(&number, sizeof number, 1, stdin) != 1) {
    std::abort();
  }
  return number;
}

int ReadCount() { return static_cast<int>(ReadNumber()); }

Vec3 ReadVector() {
  const float x = ReadNumber();
  const float y = ReadNumber();
  return {x, y, ReadNumber()};
}

struct Materials {
  float friction;
  float angular_damping;
  float joint_friction;
};

// A hinge if it has no sideways swing.
Ref<TwoBodyConstraintSettings> ReadJoint(Vec3 pivot, Vec3 bone, float friction_torque) {
  const Vec3 across = ReadVector();
  const Vec3 limits = ReadVector();
  if (limits.GetX() == 0) {
    auto* hinge = new HingeConstraintSettings;
    hinge->mPoint1 = hinge->mPoint2 = pivot;
    hinge->mHingeAxis1 = hinge->mHingeAxis2 = across;
    hinge->mNormalAxis1 = hinge->mNormalAxis2 = bone;
    hinge->mLimitsMin = 0;
    hinge->mLimitsMax = limits.GetY();
    hinge->mMaxFrictionTorque = friction_torque;
    return hinge;
  }
  auto* ball = new SwingTwistConstraintSettings;
  ball->mPosition1 = ball->mPosition2 = pivot;
  ball->mTwistAxis1 = ball->mTwistAxis2 = bone;
  ball->mPlaneAxis1 = ball->mPlaneAxis2 = across;
  ball->mNormalHalfConeAngle = ball->mPlaneHalfConeAngle = limits.GetX();
  ball->mTwistMinAngle = -limits.GetZ();
  ball->mTwistMaxAngle = limits.GetZ();
  ball->mMaxFrictionTorque = friction_torque;
  return ball;
}

Ref<RagdollSettings> ReadFigure(int count, const Materials& materials) {
  Ref<RagdollSettings> settings = new RagdollSettings;
  settings->mSkeleton = new Skeleton;
  settings->mParts.resize(count);
  Array<Mat44> rest;
  for (RagdollSettings::Part& part : settings->mParts) {
    const int parent = ReadCount();
    const float mass = ReadNumber();
    const float radius = ReadNumber();
    const Vec3 pivot = ReadVector();
    const Vec3 from = ReadVector();
    const Vec3 to = ReadVector();
    const Vec3 centre = 0.5F * (from + to);
    const Vec3 bone = (centre - pivot).Normalized();
    settings->mSkeleton->AddJoint(std::to_string(rest.size()), parent);
    part.SetShape(new CapsuleShape(0.5F * (to - from).Length(), radius));
    part.mPosition = centre;
    part.mRotation = Quat::sFromTo(Vec3::sAxisY(), bone);
    part.mMotionType = EMotionType::Dynamic;
    part.mObjectLayer = kMoving;
    part.mAllowSleeping = false;
    part.mFriction = materials.friction;
    part.mLinearDamping = 0;
    part.mAngularDamping = materials.angular_damping;
    part.mOverrideMassProperties = EOverrideMassProperties::CalculateInertia;
    part.mMassPropertiesOverride.mMass = mass;
    const Ref<TwoBodyConstraintSettings> joint = ReadJoint(pivot, bone, materials.joint_friction * mass);
    part.mToParent = parent < 0 ? nullptr : joint;
    rest.push_back(Mat44::sRotationTranslation(part.mRotation, centre));
  }
  settings->Stabilize();
  settings->CalculateConstraintPriorities();
  settings->DisableParentChildCollisions(rest.data());
  settings->CalculateBodyIndexToConstraintIndex();
  return settings;
}

}  // namespace

int main() {
  RegisterDefaultAllocator();
  Factory::sInstance = new Factory;
  RegisterTypes();

  const int collision_steps = ReadCount();
  PhysicsSettings quality;
  quality.mNumVelocitySteps = ReadCount();
  quality.mNumPositionSteps = ReadCount();
  const int steps = ReadCount();
  const int parts = ReadCount();
  const int figures = ReadCount();
  const Materials materials{ReadNumber(), ReadNumber(), ReadNumber()};

  ObjectLayerPairFilterTable pairs(2);
  pairs.EnableCollision(kMoving, kMoving);
  pairs.EnableCollision(kMoving, kStatic);
  BroadPhaseLayerInterfaceTable layers(2, 2);
  layers.MapObjectToBroadPhaseLayer(kStatic, BroadPhaseLayer(0));
  layers.MapObjectToBroadPhaseLayer(kMoving, BroadPhaseLayer(1));
  const ObjectVsBroadPhaseLayerFilterTable layer_filter(layers, 2, pairs, 2);
  PhysicsSystem system;
  system.Init(parts * figures + 1, 0, kMaxPairs, kMaxPairs, layers, layer_filter, pairs);
  system.SetPhysicsSettings(quality);
  BodyInterface& bodies = system.GetBodyInterfaceNoLock();
  BodyCreationSettings floor(new PlaneShape(Plane(Vec3::sAxisY(), 0)), RVec3::sZero(), Quat::sIdentity(),
                             EMotionType::Static, kStatic);
  floor.mFriction = materials.friction;
  bodies.CreateAndAddBody(floor, EActivation::DontActivate);

  const Ref<RagdollSettings> settings = ReadFigure(parts, materials);
  std::vector<Ref<Ragdoll>> ragdolls;
  for (int figure = 0; figure < figures; ++figure) {
    Ragdoll* ragdoll = ragdolls.emplace_back(settings->CreateRagdoll(figure, 0, &system));
    ragdoll->AddToPhysicsSystem(EActivation::Activate);
    for (int part = 0; part < parts; ++part) {
      const Vec3 centre = ReadVector();
      const Vec3 velocity = ReadVector();
      const Vec3 spin = ReadVector();
      const Vec3 axis = ReadVector();
      const Quat rotation = Quat(Vec4(axis, ReadNumber())) * settings->mParts[part].mRotation;
      bodies.SetPositionRotationAndVelocity(ragdoll->GetBodyID(part), centre, rotation.Normalized(), velocity, spin);
    }
  }
  system.OptimizeBroadPhase();

  TempAllocatorImpl scratch(256U << 20U);
  JobSystemSingleThreaded jobs(cMaxPhysicsJobs);
  std::chrono::duration<float> spent{};
  std::vector<float> out;
  for (int step = 0; step < steps; ++step) {
    const auto start = std::chrono::steady_clock::now();
    system.Update(1.0F / 60, collision_steps, &scratch, &jobs);
    spent += std::chrono::steady_clock::now() - start;
    for (const Ref<Ragdoll>& ragdoll : ragdolls) {
      for (int part = 0; part < parts; ++part) {
        const Vec3 at = bodies.GetPosition(ragdoll->GetBodyID(part));
        const Quat q = bodies.GetRotation(ragdoll->GetBodyID(part)) * settings->mParts[part].mRotation.Conjugated();
        out.insert(out.end(), {at.GetX(), at.GetY(), at.GetZ(), q.GetX(), q.GetY(), q.GetZ(), q.GetW()});
      }
    }
  }
  for (const Ref<Ragdoll>& ragdoll : ragdolls) {
    ragdoll->RemoveFromPhysicsSystem();
  }
  out.push_back(spent.count());
  return std::fwrite(out.data(), sizeof(float), out.size(), stdout) == out.size() ? EXIT_SUCCESS : EXIT_FAILURE;
}
