#include <stdio.h>

/* Takes each thing that still fits. */
int main(void) {
    int count, room, weight, value;
    if (scanf("%d %d", &count, &room) != 2) return 1;
    for (int index = 0; index < count && scanf("%d %d", &weight, &value) == 2; index++) {
        if (weight <= room) {
            room -= weight;
            printf("%d\n", index);
        }
    }
    return 0;
}
