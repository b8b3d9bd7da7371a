package io.github.concurrencylimiter.redis;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.github.concurrencylimiter.spi.PermitStore;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.net.URLEncoder;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.HexFormat;
import java.util.List;
import java.util.Set;
import java.util.UUID;

/** The names of one limiter's keys. JVMs of different releases share them, so none may change within a format. */
final class Layout {

    /** The four sorted sets of the whole limit, or of one key's share. */
    record Pool(String leases, String line, String lineExpiry, String lineNeeds) {

        static Pool under(String stem) {
            return new Pool(stem + "leases", stem + "line", stem + "line-expiry", stem + "line-needs");
        }

        List<String> keys() {
            return List.of(leases, line, lineExpiry, lineNeeds);
        }
    }

    private static final String FORMAT = "v1";
    private static final int MAX_SEGMENT_LENGTH = 200;
    private static final Set<Class<?>> PRINT_ALIKE_IN_EVERY_JVM = Set.of(
            Byte.class,
            Short.class,
            Integer.class,
            Long.class,
            Float.class,
            Double.class,
            BigInteger.class,
            BigDecimal.class,
            UUID.class);

    private final String limiterName;
    private final String tag;
    private final String stem;
    private final Pool wholeLimit;

    Layout(String keyPrefix, String limiterName) {
        this.limiterName = limiterName;
        this.tag = segment(PermitStore.canonicalName(limiterName));
        // Redis Cluster ignores an empty hash tag, and would spread the keys over its nodes.
        if (tag.isEmpty() || limiterName.chars().anyMatch(Character::isISOControl)) {
            throw new IllegalArgumentException("A shared limiter's name needs more than '-', '_' and blanks, and no "
                    + "control characters, but is '" + limiterName.replaceAll("\\p{Cc}", "?") + "'");
        }
        this.stem = keyPrefix + ":" + FORMAT + ":{" + tag + "}:";
        this.wholeLimit = Pool.under(stem);
    }

    /**
     * Where a JVM hears that its turn has come. The message is a limiter's {@link #tag}, and for a key's share also a
     * blank and the key.
     */
    static String channelOf(String keyPrefix, String jvmId) {
        return keyPrefix + ":" + FORMAT + ":turn:" + jvmId;
    }

    /** Where every JVM hears that a stored limit has changed. The message is the limiter's {@link #tag}. */
    static String limitChannelOf(String keyPrefix) {
        return keyPrefix + ":" + FORMAT + ":limit";
    }

    String storedLimit() {
        return stem + "limit";
    }

    String limiterName() {
        return limiterName;
    }

    /** The limiter's name as all JVMs spell it. */
    String tag() {
        return tag;
    }

    Pool wholeLimit() {
        return wholeLimit;
    }

    /** A key in the limiter's slot that is never written. */
    String absentKey() {
        return stem + "absent";
    }

    /** Takes a key as {@link #keyOf} gave it. */
    Pool shareOf(String key) {
        return Pool.under(stem + "key:" + key + ":");
    }

    /** A key may be a secret, such as a token, so Redis gets only its digest. */
    String keyOf(Object key) {
        if (key instanceof Enum<?> constant) {
            return digestOf(constant.name());
        }
        if (key instanceof CharSequence || PRINT_ALIKE_IN_EVERY_JVM.contains(key.getClass())) {
            return digestOf(key.toString());
        }
        throw new IllegalArgumentException("Limiter '" + limiterName + "' is shared between JVMs, so a key must be a "
                + "string, a number, an enum or a UUID, but is a "
                + key.getClass().getName());
    }

    /** Text of any length, as a bounded part of a key that has no colon or brace. */
    private static String segment(String text) {
        String encoded = text.length() > MAX_SEGMENT_LENGTH ? text : URLEncoder.encode(text, UTF_8);
        return encoded.length() > MAX_SEGMENT_LENGTH ? digestOf(text) : encoded;
    }

    private static String digestOf(String text) {
        return "#" + digest("SHA-256", text);
    }

    static String digest(String algorithm, String text) {
        try {
            return HexFormat.of().formatHex(MessageDigest.getInstance(algorithm).digest(text.getBytes(UTF_8)));
        } catch (NoSuchAlgorithmException impossible) {
            throw new IllegalStateException("Every JVM has " + algorithm, impossible);
        }
    }
}
