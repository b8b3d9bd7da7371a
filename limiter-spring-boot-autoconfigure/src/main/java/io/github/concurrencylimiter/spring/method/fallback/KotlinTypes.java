package io.github.concurrencylimiter.spring.method.fallback;

import java.lang.reflect.Method;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import kotlin.jvm.JvmClassMappingKt;
import kotlin.reflect.KFunction;
import kotlin.reflect.KParameter;
import kotlin.reflect.KType;
import kotlin.reflect.full.KTypes;
import kotlin.reflect.jvm.KTypesJvm;
import kotlin.reflect.jvm.ReflectJvmMapping;
import org.jspecify.annotations.Nullable;
import org.springframework.core.KotlinDetector;
import org.springframework.util.ReflectionUtils;

/**
 * What a Kotlin function's signature says and its JVM method's does not. For other methods, and without {@code
 * kotlin-reflect}, it knows nothing. A position is the index of a parameter, or {@link #RESULT}.
 */
final class KotlinTypes {

    static final int RESULT = -1;

    private KotlinTypes() {}

    /** Whether Kotlin takes what {@code value} has at this position for a subtype of what {@code target} has. */
    static boolean accepts(Method target, Method value, int position) {
        return isKnown(target) && isKnown(value) && Reflection.isSubtype(value, target, position);
    }

    /** The value class that is passed as its bare content at this position, if there is one. */
    static @Nullable Class<?> unboxedAt(Method method, int position) {
        if (!isKnown(method) || (position == RESULT && KotlinDetector.isSuspendingFunction(method))) {
            return null;
        }
        Class<?> written = Reflection.classAt(method, position);
        Class<?> compiled = position == RESULT ? method.getReturnType() : method.getParameterTypes()[position];
        return written != null && written != compiled && KotlinDetector.isInlineClass(written) ? written : null;
    }

    /** Makes an instance of a value class from its content. */
    static UnaryOperator<@Nullable Object> boxing(Class<?> valueClass) {
        Method box = Stream.of(valueClass.getDeclaredMethods())
                .filter(method -> method.getName().equals("box-impl"))
                .findFirst()
                .orElseThrow();
        ReflectionUtils.makeAccessible(box);
        return content -> content == null ? null : ReflectionUtils.invokeMethod(box, null, content);
    }

    private static boolean isKnown(Method method) {
        return KotlinDetector.isKotlinReflectPresent() && KotlinDetector.isKotlinType(method.getDeclaringClass());
    }

    /** Apart, so that Kotlin's classes are loaded only for Kotlin. */
    private static final class Reflection {

        static boolean isSubtype(Method value, Method target, int position) {
            KType given = typeAt(value, position);
            KType wanted = typeAt(target, position);
            return given != null && wanted != null && KTypes.isSubtypeOf(given, wanted);
        }

        static @Nullable Class<?> classAt(Method method, int position) {
            KType type = typeAt(method, position);
            return type == null ? null : JvmClassMappingKt.getJavaClass(KTypesJvm.getJvmErasure(type));
        }

        private static @Nullable KType typeAt(Method method, int position) {
            KFunction<?> function = ReflectJvmMapping.getKotlinFunction(method);
            if (function == null) {
                return null;
            }
            if (position == RESULT) {
                return function.getReturnType();
            }
            return function.getParameters().stream()
                    .filter(parameter -> parameter.getKind() != KParameter.Kind.INSTANCE)
                    .skip(position)
                    .findFirst()
                    .map(KParameter::getType)
                    .orElse(null);
        }
    }
}
