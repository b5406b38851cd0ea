# shellcheck shell=bash
# The front ends that --feature names. front_end NAME RATE COEFFICIENTS sets `settings` to compute-features' options.
front_end() {
  settings=("--feature=${1%_*}" "--sample-frequency=$2" --high-freq=-400 --round-to-power-of-two=false
    --vad-energy-threshold=4 --center --cmn-window=300)
  case $1 in
  glomm | pitch) settings+=(--delta-order=0 --cmn=none) ;;
  ssc) settings+=("--num-mel-bins=$3" --cmn-share=0.5) ;;
  # A recording's mean holds both the microphone and the voice, so only part of it is removed.
  rcc*) settings+=("--num-ceps=$3" --num-mel-bins=30 --cmn-share=0.65) ;;
  *) settings+=("--num-ceps=$3" --num-mel-bins=30 --cmn-share=0.5) ;;
  esac
  # Speech is the loud frames and their neighbours. Energy is taken after pre-emphasis, so hum does not count.
  case $1 in
  rcc* | mfcc_normal)
    settings+=(--raw-energy=false --vad-energy-mean-scale=0 --vad-range=5.5 --vad-frames-context=4
      --vad-proportion-threshold=0.1 --cmn-voiced=true)
    ;;
  esac
  # Variants that err in other ways than rcc does, for fusion. A later option overrides an earlier one.
  case $1 in
  rcc_linear) settings+=(--frequency-scale=linear --num-mel-bins=32 --root-levelling=0.7) ;;
  rcc_low)
    settings+=("--high-freq=$(($2 * 19 / 80))" --frame-length=32 --num-mel-bins=32 "--num-ceps=$(($3 * 6 / 5))"
      --root-levelling=0.7)
    ;;
  rcc_high) settings+=("--low-freq=$(($2 * 3 / 40))" --num-mel-bins=24 "--num-ceps=$(($3 * 4 / 5))") ;;
  mfcc_normal) settings+=(--cmn-share=1 --norm-vars=true) ;;
  esac
}
