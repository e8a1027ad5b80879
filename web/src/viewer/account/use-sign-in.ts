import { useMutation } from '@tanstack/react-query';
import { dataOf, hasCode } from '../../shared/api';
import { client } from '../backend/api';
import { finishSignIn } from './sign-in';
import { useCountdown } from './use-countdown';

/** A phone gets one code a minute. */
const RESEND_SECONDS = 60;

interface Credentials {
  phone: string;
  /** The code if `byCode` is true, and otherwise the password. */
  secret: string;
  byCode: boolean;
}

/** Returns the requests that send a code and sign in, and the error of whichever ran last. */
export function useSignIn({ phone, secret, byCode }: Credentials, onCodeSent: () => void) {
  const [secondsLeft, countDown] = useCountdown();

  // Both sign-in requests carry the guest's token, so the server merges the guest's coins and
  // history.
  const signIn = useMutation({
    mutationFn: () =>
      byCode
        ? dataOf(client.POST('/v1/auth/login', { body: { phone, code: secret } }))
        : dataOf(client.POST('/v1/auth/password', { body: { phone, password: secret } })),
    onSuccess: finishSignIn,
  });
  const sendCode = useMutation({
    mutationFn: () => client.POST('/v1/auth/code', { body: { phone } }),
    onSuccess() {
      countDown(RESEND_SECONDS);
      onCodeSent();
    },
  });

  const { error } = signIn.submittedAt > sendCode.submittedAt ? signIn : sendCode;
  const isPhoneInvalid =
    hasCode(error, 'INVALID_INPUT') && error.errors.some(({ field }) => field === 'phone');
  return { signIn, sendCode, secondsLeft, error, isPhoneInvalid };
}
